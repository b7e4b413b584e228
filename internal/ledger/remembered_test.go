package ledger_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestRememberedFindingsAreThoseThatWouldBeRead(t *testing.T) {
	const day = 24 * 60
	db := counting.New(storetest.SQLite(t))
	s := story.New(t, db)
	s.Past(120, 2)
	s.Past(20, 3)
	s.Play(story.Console("dana@example.com").CreateLogs(story.At(0), "scratch", ""))
	remembering := s.Ledger.RememberingFindings()
	for _, c := range []struct {
		name   string
		filter ledger.FindingFilter
		count  int
		reads  bool
	}{
		{"the first", ledger.FindingFilter{CurrentAt: story.At(-60 * day)}, 4, true},
		{"a shorter one", ledger.FindingFilter{CurrentAt: story.At(-day)}, 1, false},
		{"a narrower one", ledger.FindingFilter{CurrentAt: story.At(-60 * day), Until: story.At(-day)}, 3, false},
		{"a longer one", ledger.FindingFilter{CurrentAt: story.At(-200 * day)}, 6, true},
	} {
		c.filter.Brief = true
		list := func(l *ledger.Ledger) string {
			found, err := stream.Collect(l.Findings(t.Context(), c.filter))
			if err != nil || len(found) != c.count {
				t.Fatalf("%s listing has %d findings and %v, want %d", c.name, len(found), err, c.count)
			}
			return string(store.Encode(found))
		}
		var got string
		if used := db.During(func() { got = list(remembering) }); (used.Requests > 0) != c.reads {
			t.Errorf("%s listing took %+v", c.name, used)
		}
		if diff := cmp.Diff(list(s.Ledger), got); diff != "" {
			t.Errorf("%s listing: %s", c.name, diff)
		}
	}
}
