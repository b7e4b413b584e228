package seal_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const minutesADay = 24 * 60

func sealingKey(t *testing.T) *seal.PrivateKey {
	t.Helper()
	key, err := seal.Generate()
	succeed(t, err)
	return key
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an error with %q", err, want)
	}
}

// wantSealed seals, and checks how many changes, decisions and answers that covered.
func wantSealed(t *testing.T, l *ledger.Ledger, key seal.Signer, o seal.Options, want int) {
	t.Helper()
	made, err := seal.LogOf(l).Seal(t.Context(), key, o)
	succeed(t, err)
	if got := dated(made); got != want {
		t.Fatalf("sealed %d entries, want %d", got, want)
	}
}

// dated counts the entries that are under a day with no prefix.
func dated(seals []seal.Signed) (n int) {
	for _, s := range seals {
		for _, day := range s.Days {
			if len(day.Day) == len(time.DateOnly) {
				n += day.Count
			}
		}
	}
	return n
}

func wantAudited(t *testing.T, l *ledger.Ledger, key seal.Signer, entries, waiting int) {
	t.Helper()
	found, err := seal.LogOf(l).Audit(t.Context(), key.Public())
	succeed(t, err)
	if dated(found.Seals) != entries || found.Waiting != waiting {
		t.Fatalf("%d entries are sealed and %d wait, want %d and %d", dated(found.Seals), found.Waiting, entries, waiting)
	}
}

func retain(s *story.Stage, minute float64, name string) {
	s.Play(story.Console("dana@example.com").Retain(story.At(minute), name, 1))
}

// sealedStory seals two days' changes, and then a late change, an amendment and a decision.
func sealedStory(t *testing.T, store store.Store, key seal.Signer) *story.Stage {
	t.Helper()
	s := story.New(t, store)
	s.Clock = story.At(minutesADay + 15)
	retain(s, 10, "audit")
	retain(s, minutesADay+10, "web")
	wantSealed(t, s.Ledger, key, seal.Options{}, 2)

	s.Clock = s.Clock.Add(3 * time.Hour)
	retain(s, 5, "late")
	s.Save("network", story.At(0), story.Logs("audit", "audit", 30))
	_, _, err := s.Ledger.Decide(t.Context(), s.Findings()[0].ID, finding.Decision{Verb: finding.Close, By: "mei", Reason: "intended"}, func(_, _ string) bool { return true })
	succeed(t, err)
	wantAudited(t, s.Ledger, key, 2, 3)
	wantSealed(t, s.Ledger, key, seal.Options{}, 3)
	return s
}

func TestWhatComesLateIsSealedOnceUnderItsOwnDay(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		key := sealingKey(t)
		s := sealedStory(t, store, key)
		if again, err := seal.LogOf(s.Ledger).Seal(t.Context(), key, seal.Options{}); len(again) > 0 || err != nil {
			t.Fatalf("sealing again gave %v, %v", again, err)
		}
		wantAudited(t, s.Ledger, key, 5, 0)

		seals, err := seal.LogOf(s.Ledger).Seals(t.Context())
		succeed(t, err)
		day := story.At(5).UTC().Format(time.DateOnly)
		checker := seal.NewChecker(seals, day, day)
		var got []string
		for e, err := range seal.LogOf(s.Ledger).SealedEntries(t.Context(), day, day) {
			succeed(t, err)
			succeed(t, checker.Add(e))
			if e.Day == day {
				got = append(got, fmt.Sprint(e.Kind, e.Seal))
			}
		}
		succeed(t, checker.Finish())
		if want := []string{"change2", "change1", "amendment2"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAKeyIsHandedOver(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		old, next := sealingKey(t), sealingKey(t)
		s := sealedStory(t, store, old)
		_, err := seal.LogOf(s.Ledger).Seal(t.Context(), next, seal.Options{})
		failWith(t, err, "--next-key")
		wantSealed(t, s.Ledger, old, seal.Options{Next: next.Public()}, 0)
		_, err = seal.LogOf(s.Ledger).Seal(t.Context(), old, seal.Options{})
		failWith(t, err, "must be signed by key "+next.Public().ID())
		_, err = seal.LogOf(s.Ledger).Audit(t.Context(), next.Public())
		failWith(t, err, "has signed no seal yet")

		wantSealed(t, s.Ledger, next, seal.Options{}, 0)
		wantAudited(t, s.Ledger, old, 5, 0)
		wantAudited(t, s.Ledger, next, 5, 0)
		_, err = seal.LogOf(s.Ledger).Audit(t.Context(), sealingKey(t).Public())
		failWith(t, err, "another key")
	})
}

// interrupted runs a step just before a seal is committed, when its markers are already stored.
type interrupted struct {
	store.Store
	step func() error
}

func (s interrupted) Commit(ctx context.Context, writes ...store.Write) error {
	if writes[0].Partition == "seal" {
		if err := s.step(); err != nil {
			return err
		}
	}
	return s.Store.Commit(ctx, writes...)
}

func TestMarkersOfASealThatNeverCameToBeDoNotCount(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		key := sealingKey(t)
		s := sealedStory(t, store, key)
		now := func() time.Time { return s.Clock }
		retain(s, 20, "crashed")
		_, err := seal.LogOf(ledger.New(interrupted{store, func() error { return errors.New("crash") }}, now)).Seal(t.Context(), key, seal.Options{})
		failWith(t, err, "crash")
		wantAudited(t, s.Ledger, key, 5, 1)

		_, err = seal.LogOf(ledger.New(interrupted{store, func() error {
			retain(s, 21, "overtaken")
			wantSealed(t, s.Ledger, key, seal.Options{}, 2)
			return nil
		}}, now)).Seal(t.Context(), key, seal.Options{})
		if !errors.Is(err, seal.ErrOtherSealer) {
			t.Fatalf("the overtaken sealer got %v", err)
		}
		wantAudited(t, s.Ledger, key, 7, 0)
	})
}

func TestASlowClockIsAllowedForOrReported(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		key := sealingKey(t)
		s := sealedStory(t, store, key)
		s.Clock = s.Clock.Add(-50 * time.Minute)
		retain(s, 20, "slow")
		wantSealed(t, s.Ledger, key, seal.Options{}, 1)
		s.Clock = s.Clock.Add(-5 * time.Hour)
		retain(s, 21, "backdated")
		wantSealed(t, s.Ledger, key, seal.Options{}, 0)
		_, err := seal.LogOf(s.Ledger).Audit(t.Context(), key.Public())
		failWith(t, err, "--full")
		wantSealed(t, s.Ledger, key, seal.Options{Full: true}, 1)
		wantAudited(t, s.Ledger, key, 7, 0)
	})
}

// An alteration is an item, and a stretch of its body in which every letter and digit matters.
type alteration struct {
	item     store.Item
	from, to string
}

func alterations(t *testing.T, s store.Store, seals []seal.Signed) (all []alteration) {
	t.Helper()
	add := func(q store.Query, from, to string) {
		for found, err := range s.Query(t.Context(), q) {
			succeed(t, err)
			items, err := s.Get(t.Context(), found.Key)
			succeed(t, err)
			all = append(all, alteration{items[found.Key], from, to})
		}
	}
	for _, partition := range []string{"change", ledger.Timely} {
		add(store.Query{Index: store.ByRecording, Partition: partition}, `"seq":`, `"observation":`)
		add(store.Query{Index: store.ByRecording, Partition: partition}, `"eventID":`, `"userAgent":`)
	}
	add(store.Query{Index: store.ByRecording, Partition: "decision"}, `"finding":`, `"reason":`)
	add(store.Query{Index: store.ByTime, Partition: "change"}, `"change":`, `,`)
	add(store.Query{Partition: "seal"}, `"version":`, `"public_key":`)
	for _, day := range seal.Days(seals, "", "") {
		for shard := range 8 {
			add(store.Query{Partition: fmt.Sprintf("sealed#%s#%d", day, shard)}, `"seal":`, `}`)
		}
	}
	return all
}

func TestAuditCatchesEveryAlteration(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db store.Store) {
		key := sealingKey(t)
		s := sealedStory(t, db, key)
		seals, err := seal.LogOf(s.Ledger).Seals(t.Context())
		succeed(t, err)
		put := func(w store.Write) {
			_, err := db.Put(t.Context(), w)
			succeed(t, err)
		}
		random := rand.New(rand.NewPCG(1, 2))
		for _, a := range alterations(t, db, seals) {
			start := bytes.Index(a.item.Body, []byte(a.from)) + len(a.from)
			length := bytes.Index(a.item.Body[start:], []byte(a.to))
			for round := range 6 {
				w := store.Write{Item: a.item, Delete: round == 0}
				w.Body = bytes.Clone(w.Body)
				for altered := w.Delete; !altered; {
					c := &w.Body[start+random.IntN(length)]
					altered = *c >= '0' && *c <= '9' || *c >= 'b' && *c <= 'y'
					if altered {
						*c ^= 1
					}
				}
				put(w)
				found, err := seal.LogOf(s.Ledger).Audit(t.Context(), key.Public())
				if err == nil && seal.Continues(found.Seals, seals[len(seals)-1]) == nil {
					t.Errorf("not caught (deleted: %t): %s\nwas: %s", w.Delete, w.Body, a.item.Body)
				}
				put(store.Write{Item: a.item})
			}
		}
		wantAudited(t, s.Ledger, key, 5, 0)
	})
}
