package modules_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAReviewReadsNeitherOldFindingsNorAppliedChanges(t *testing.T) {
	readsAfter := func(history int) counting.Usage {
		store := counting.New(storetest.SQLite(t))
		s := stage(t, store)
		s.Save("network", story.At(0), firewall(1), story.Logs("app", "app", 7))
		s.Past(120, history)
		for i := range history {
			s.Play(story.Pipeline("network-apply", "ASIANETWORK").Retain(story.At(float64(1+i)), "app", 7))
		}
		s.Play(story.Console("dev").OpenPort(story.At(10), group(1), 22))
		return store.During(func() {
			if got := review(t, s, s.Clock).Modules[0].Findings; got != 1 {
				t.Errorf("the module has %d findings, want 1", got)
			}
		})
	}
	if young, old := readsAfter(5), readsAfter(50); old.Read != young.Read || old.Requests != young.Requests {
		t.Errorf("took %+v, and %+v with ten times the history", young, old)
	}
}
