// Package seal proves that a set of entries is whole and unaltered. Each seal holds, for each day,
// the Merkle root of the entries that it is the first to cover. Seals are signed and chained, so
// the chain and a period's entries show that none was edited, added or left out.
package seal

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Version is the format of seals and entries.
const Version = 1

const purpose = "seal"

// Seal is the document that is signed, as canonical JSON.
type Seal struct {
	Version  int       `json:"version"`
	Number   int       `json:"number"`   // from 1
	Previous string    `json:"previous"` // the hash of the seal before; empty in the first
	Time     time.Time `json:"time"`
	Key      string    `json:"key"`               // the signer's ID
	NextKey  PublicKey `json:"next_key,omitzero"` // takes over from the next seal on
	Days     []Day     `json:"days"`              // in order
}

// Day stands for the entries of one UTC day that a seal is the first to cover.
type Day struct {
	Day   string `json:"day"`
	Count int    `json:"count"`
	Root  string `json:"root"` // of their RFC 6962 tree, in hex
}

// Signed is a seal with its signature, and the key that made it.
type Signed struct {
	Seal      `json:"seal"`
	PublicKey PublicKey `json:"public_key"`
	Signature []byte    `json:"signature"`
}

// Canonical rewrites JSON as RFC 8785 says, but keeps every digit of an integer: rounding a large
// one would alter the evidence.
func Canonical(value []byte) ([]byte, error) {
	return jsontext.AppendFormat(nil, value, jsontext.ReorderRawObjects(true), jsontext.CanonicalizeRawFloats(true),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func (s Seal) document() []byte {
	document, err := json.Marshal(s, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		document, err = Canonical(document)
	}
	if err != nil {
		panic(fmt.Sprintf("seal %d does not encode: %v", s.Number, err))
	}
	return document
}

// Hash is the SHA-256 of the seal's document, in hex.
func (s Seal) Hash() string {
	sum := sha256.Sum256(s.document())
	return hex.EncodeToString(sum[:])
}

// Entries counts the entries that the seal is the first to cover.
func (s Seal) Entries() (n int) {
	for _, day := range s.Days {
		n += day.Count
	}
	return n
}

// Successor is the key that must sign the next seal.
func (s Signed) Successor() PublicKey {
	if s.NextKey.IsZero() {
		return s.PublicKey
	}
	return s.NextKey
}

// MayExtend refuses a key that the chain does not expect to sign next. Any key may begin one.
func MayExtend(chain []Signed, key PublicKey) error {
	if len(chain) == 0 {
		return nil
	}
	if want := chain[len(chain)-1].Successor(); want != key {
		return fmt.Errorf("the next seal must be signed by key %s, and this is key %s\n"+
			"use that key, or hand over from it with `driftledger evidence seal --key OLD --next-key NEW.pub`", want.ID(), key.ID())
	}
	return nil
}

// Extend signs the seal that follows a chain. If next is a key, it takes over afterwards.
func Extend(ctx context.Context, chain []Signed, signer Signer, now time.Time, days []Day, next PublicKey) (Signed, error) {
	key := signer.Public()
	if err := MayExtend(chain, key); err != nil {
		return Signed{}, err
	}
	s := Seal{Version: Version, Number: 1, Time: now.UTC().Truncate(time.Second), Key: key.ID(), NextKey: next, Days: days}
	if len(chain) > 0 {
		last := chain[len(chain)-1]
		s.Number, s.Previous = last.Number+1, last.Hash()
	}
	signature, err := SignDocument(ctx, signer, purpose, s.document())
	return Signed{Seal: s, PublicKey: key, Signature: signature}, err
}

// VerifyChain checks that seals are a whole chain from the first, and that a trusted key signed
// one of them. That seal vouches for those before it by their hashes, and for later keys by
// handing over to them. Merely to be named as the next key vouches for nothing.
func VerifyChain(seals []Signed, trusted ...PublicKey) error {
	if len(seals) == 0 {
		return errors.New("there are no seals: run `driftledger evidence seal` first")
	}
	if err := verifyLinks(seals, 0); err != nil {
		return err
	}
	if slices.ContainsFunc(seals, func(s Signed) bool { return slices.Contains(trusted, s.PublicKey) }) {
		return nil
	}
	last := seals[len(seals)-1]
	if slices.Contains(trusted, last.Successor()) {
		return fmt.Errorf("key %s has signed no seal yet: run `driftledger evidence seal` with it, or give key %s", last.Successor().ID(), last.Key)
	}
	return fmt.Errorf("the seals were signed by another key: the last is by key %s, and none is by the key given", last.Key)
}

// verifyLinks checks that each seal from an index on follows from those before it.
func verifyLinks(seals []Signed, from int) error {
	for i := from; i < len(seals); i++ {
		if err := comesNext(seals[:i], seals[i]); err != nil {
			return err
		}
	}
	return nil
}

func comesNext(chain []Signed, s Signed) error {
	number, previous, key := 1, "", s.PublicKey
	if len(chain) > 0 {
		last := chain[len(chain)-1]
		number, previous, key = last.Number+1, last.Hash(), last.Successor()
	}
	switch {
	case s.Version != Version:
		return fmt.Errorf("seal %d has format %d, and this driftledger reads format %d", number, s.Version, Version)
	case s.Number != number:
		return fmt.Errorf("seal %d is missing: seal %d is in its place", number, s.Number)
	case s.Previous != previous:
		return fmt.Errorf("seal %d does not follow from the seal before it: one of them was replaced", number)
	case s.PublicKey != key || s.Key != key.ID():
		return fmt.Errorf("seal %d is not by key %s, which the chain expects", number, key.ID())
	}
	if err := key.VerifyDocument(purpose, s.document(), s.Signature); err != nil {
		return fmt.Errorf("seal %d was altered: %w", number, err)
	}
	return nil
}

// Continues checks that a verified chain holds a seal that was kept from earlier, and so all before it.
func Continues(chain []Signed, earlier Signed) error {
	switch n := earlier.Number; {
	case n < 1:
		return errors.New("the earlier seal has no number: it is not a seal")
	case n > len(chain):
		return fmt.Errorf("history was cut short: the earlier seal is number %d, and the chain ends at %d", n, len(chain))
	case chain[n-1].Hash() != earlier.Hash():
		return fmt.Errorf("history was rewritten: seal %d is not the one that was kept", n)
	}
	return nil
}
