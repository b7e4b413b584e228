package seal_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
	"github.com/driftledger/driftledger/internal/trace"
)

// directPush is a host on which no commit is in a pull request.
type directPush struct{ trace.Host }

func (directPush) PullRequests(context.Context, string, string) ([]trace.PullRequest, error) {
	return nil, nil
}

// tracedStory seals a pipeline's change, and on the next day the answer about its run. It gives the answer's item.
func tracedStory(t *testing.T, db store.Store, key seal.Signer) (*story.Stage, store.Item) {
	t.Helper()
	s := story.New(t, db)
	s.Configure(`pipelines: [{name: ci, roles: ["*:role/apply"], repository: "github:acme/infra"}]`)
	s.Clock = story.At(15)
	s.Play(story.Caller{Role: "apply", Session: "CI", Key: "ASIARUN", Agent: "commit/aaaaaaa"}.Retain(story.At(10), "audit", 1))
	wantSealed(t, s.Ledger, key, seal.Options{}, 1)

	s.Clock = story.At(minutesADay)
	survey, err := trace.SurveyOf(s.Ledger.Revisions(t.Context(), ledger.Filter{}), s.Config)
	succeed(t, err)
	tracer := trace.Tracer{Store: db, Now: s.Now, Host: func(config.CodeHost) (trace.Host, error) { return directPush{}, nil }}
	_, err = tracer.Ask(t.Context(), survey.Questions)
	succeed(t, err)
	wantAudited(t, s.Ledger, key, 1, 1)
	wantSealed(t, s.Ledger, key, seal.Options{}, 1)
	wantAudited(t, s.Ledger, key, 2, 0)

	listed, err := stream.Collect(db.Query(t.Context(), store.Query{Index: store.ByRecording, Partition: trace.Recorded}))
	succeed(t, err)
	items, err := db.Get(t.Context(), listed[0].Key)
	succeed(t, err)
	return s, items[listed[0].Key]
}

func TestAnAnswerIsSealedUnderTheDayOfItsChangesAndBeforeThem(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db store.Store) {
		s, _ := tracedStory(t, db, sealingKey(t))
		day := story.At(10).UTC().Format(time.DateOnly)
		var got []string
		for e, err := range seal.LogOf(s.Ledger).SealedEntries(t.Context(), day, day) {
			succeed(t, err)
			got = append(got, fmt.Sprint(e.Kind, e.Seal))
		}
		if want := []string{"answer2", "change1"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAuditCatchesAnAnswerThatIsNotAsSealed(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db store.Store) {
		key := sealingKey(t)
		s, sealed := tracedStory(t, db, key)
		replaced := func(item store.Item, from, to string) store.Item {
			item.Body = bytes.Replace(item.Body, []byte(from), []byte(to), 1)
			return item
		}
		approved := replaced(sealed, `"unapproved"`, `"approved"`)
		copied := approved
		copied.Sort = "000002"
		backdated := replaced(replaced(copied, `"seq":1`, `"seq":2`), s.Clock.UTC().Format(time.RFC3339), story.At(15).UTC().Format(time.RFC3339))
		unlisted := store.Item{Key: backdated.Key, Version: backdated.Version, Body: backdated.Body}
		put := func(writes ...store.Write) {
			for _, w := range writes {
				_, err := db.Put(t.Context(), w)
				succeed(t, err)
			}
		}
		for _, c := range []struct {
			name  string
			write store.Write
			want  string
		}{
			{"altered", store.Write{Item: approved}, "was edited"},
			{"deleted", store.Write{Item: sealed, Delete: true}, "was deleted"},
			{"copied over the sealed one's head", store.Write{Item: copied}, "not the answer that its key names"},
			{"added", store.Write{Item: backdated}, "is in no seal"},
			{"added, and left off the list", store.Write{Item: unlisted}, "is in no seal"},
		} {
			t.Run(c.name, func(t *testing.T) {
				put(c.write)
				_, err := seal.LogOf(s.Ledger).Audit(t.Context(), key.Public())
				put(store.Write{Item: c.write.Item, Delete: true}, store.Write{Item: sealed})
				failWith(t, err, c.want)
			})
		}
		wantAudited(t, s.Ledger, key, 2, 0)
	})
}
