package coverage

import (
	"context"
	"fmt"

	"github.com/driftledger/driftledger/internal/store"
)

const dispositionPartition = "disposition"

// Dispositions gives the latest decision on each unmanaged resource, by ARN.
func Dispositions(ctx context.Context, s store.Store) (map[string]*Disposition, error) {
	all, err := store.Values[*Disposition](ctx, s, store.Prefixed(dispositionPartition, "latest#"))
	if err != nil {
		return nil, fmt.Errorf("read the decisions on unmanaged resources: %w", err)
	}
	latest := make(map[string]*Disposition, len(all))
	for _, d := range all {
		latest[d.ARN] = d
	}
	return latest, nil
}

// DispositionHistory gives every decision and approval on one resource, oldest first.
func DispositionHistory(ctx context.Context, s store.Store, arn string) ([]*Disposition, error) {
	all, err := store.Values[*Disposition](ctx, s, store.Prefixed(dispositionPartition, store.Join("kept", arn)+"#"))
	if err != nil {
		return nil, fmt.Errorf("read the decisions on %s: %w", arn, err)
	}
	return all, nil
}

// Dispose stores what step makes of the latest decision on a resource, which is nil if there is
// none, and keeps the earlier ones. If step gives back the same pointer, nothing changes.
// It fails with ErrConflict if someone else decided meanwhile, so nobody approves what they have not seen.
func Dispose(ctx context.Context, s store.Store, arn string, step func(latest *Disposition) (*Disposition, error)) (d *Disposition, changed bool, err error) {
	latest, err := store.Read[*Disposition](ctx, s, store.At(dispositionPartition, store.Join("latest", arn)))
	if err != nil {
		return nil, false, fmt.Errorf("read the decision on %s: %w", arn, err)
	}
	if d, err = step(latest.Value); err != nil || d == latest.Value {
		return d, false, err
	}
	kept := store.At(dispositionPartition, store.Join("kept", arn, fmt.Sprintf("%010d", latest.Version+1)))
	if err := s.Commit(ctx, latest.Next(d), store.Set(kept, d)); err != nil {
		return nil, false, fmt.Errorf("store the decision on %s: %w", arn, err)
	}
	return d, true, nil
}
