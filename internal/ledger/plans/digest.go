package plans

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/driftledger/driftledger/internal/store"
)

// digestOf names an observation by its stored bytes.
func digestOf(observation []byte) string {
	sum := sha256.Sum256(observation)
	return hex.EncodeToString(sum[:12])
}

// Digest stands for all that is stored of a plan or a reading. It fails if an observation was edited or deleted.
func (a Archive) Digest(ctx context.Context, p Stored) (string, error) {
	keys := []store.Key{p.key()}
	for shard := range p.Shards {
		keys = append(keys, p.shardKey(shard))
	}
	items, err := a.Store.Get(ctx, keys...)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	for i, key := range keys {
		sum.Write(append(items[key].Body, '\n'))
		if list, found := items[key]; found && i > 0 && p.Observed {
			if err := a.checkObservations(ctx, p.State, list); err != nil {
				return "", err
			}
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// ErrAltered means that an observation is not what its plan lists.
var ErrAltered = errors.New("it was edited or deleted")

func (a Archive) checkObservations(ctx context.Context, state string, list store.Item) error {
	digests, err := store.Decode[map[string]string](list)
	if err != nil {
		return err
	}
	addresses := slices.Sorted(maps.Keys(digests))
	keys := make([]store.Key, len(addresses))
	for i, address := range addresses {
		keys[i] = observationKey(state, digests[address])
	}
	found, err := a.Store.Get(ctx, keys...)
	if err != nil {
		return err
	}
	for i, key := range keys {
		if digestOf(found[key].Body) != key.Sort {
			return fmt.Errorf("the observation of %s: %w", addresses[i], ErrAltered)
		}
	}
	return nil
}

func replacedKey(p Stored, digest string) store.Key {
	return store.At(partition(p.State), "replaced#"+p.moment()+"#"+digest)
}

// Replaced reports whether a plan once had a digest, before another of the same second was joined to it.
func (a Archive) Replaced(ctx context.Context, p Stored, digest string) (bool, error) {
	found, err := a.Store.Get(ctx, replacedKey(p, digest))
	return len(found) > 0, err
}

// noteReplacement keeps the digest of the plan that is stored in p's place, if one is.
func (a Archive) noteReplacement(ctx context.Context, p Stored) error {
	old, err := store.Read[Stored](ctx, a.Store, p.key())
	if err != nil || old.Version == 0 {
		return err
	}
	old.Value.State = p.State
	digest, err := a.Digest(ctx, old.Value)
	if err != nil {
		return err
	}
	return store.PutAll(ctx, a.Store, store.Set(replacedKey(p, digest), struct{}{}))
}
