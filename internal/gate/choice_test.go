package gate_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestUndoDoesNotCoverAChangeWhoseRecordCameLater(t *testing.T) {
	w, reverting := newWorld(t), planned(logs(3), logs(30))
	w.Play(story.Console("dana").Retain(story.At(10), "/app", 7))
	w.Clock = story.At(15)
	w.decide(finding.Decision{Verb: finding.Undo, By: "dana"})
	w.Play(story.Console("lee").Retain(story.At(12), "/app", 3))
	w.expect(reverting, "overwrites app blocks")

	w.Clock = story.At(16)
	w.decide(finding.Decision{Verb: finding.Undo, By: "dana"})
	w.expect(reverting, "overwrites app")
}

func TestASubmittedPlanThatFindsAnotherValueTakesBackUndo(t *testing.T) {
	w := newWorld(t)
	w.Play(story.Console("dana").Retain(story.At(10), "/app", 7))
	w.Clock = story.At(12)
	w.decide(finding.Decision{Verb: finding.Undo, By: "dana"})
	w.Submit("shop", story.At(14), story.Planned{InState: logs(30), Live: logs(7), Wanted: logs(30)})
	w.expect(planned(logs(7), logs(30)), "overwrites app")
	w.Submit("shop", story.At(16), story.Planned{InState: logs(30), Live: logs(3), Wanted: logs(30)})
	w.expect(planned(logs(3), logs(30)), "overwrites app blocks")
}

func TestAnExceptionTakesBackAnEarlierUndo(t *testing.T) {
	w := newWorld(t)
	w.Play(story.Console("dana").Retain(story.At(10), "/app", 7))
	w.decide(finding.Decision{Verb: finding.Undo, By: "lee"})
	w.decide(finding.Decision{Verb: finding.RequestException, By: "dana", Reason: "audit", Until: w.Now().AddDate(0, 0, 9)})
	w.decide(finding.Decision{Verb: finding.Approve, By: "omar"})
	w.expect(planned(logs(7), logs(30)), "overwrites app blocks")
}

func TestAnotherChangeDropsThePullRequest(t *testing.T) {
	w := newWorld(t)
	w.Play(story.Console("dana").Retain(story.At(10), "/app", 7))
	w.Clock = story.At(15)
	w.decide(finding.Decision{Verb: finding.Keep, By: "dana", Link: "https://example.com/pull/1"})
	w.Play(story.Console("lee").Retain(story.At(90), "/app", 3))
	if link := w.Findings()[0].PullRequest; link != "" {
		t.Errorf("the finding still links to %s, which keeps the earlier value", link)
	}
}

func TestOnlyThePeopleBehindAnExceptionMayUndoIt(t *testing.T) {
	for _, c := range []struct {
		by      string
		days    int
		allowed bool
	}{{"lee", 1, false}, {"dana", 1, true}, {"kim", 1, true}, {"omar", 1, true}, {"lee", 10, true}} {
		w := newWorld(t)
		w.Play(story.Console("dana").Retain(story.At(10), "/app", 7))
		w.decide(finding.Decision{Verb: finding.RequestException, By: "dana", Owner: "kim", Reason: "audit", Until: w.Now().AddDate(0, 0, 9)})
		w.decide(finding.Decision{Verb: finding.Approve, By: "omar"})
		w.Clock = w.Now().AddDate(0, 0, c.days)
		isOmar := func(_, person string) bool { return person == "omar" }
		_, _, err := w.Ledger.Decide(t.Context(), w.Findings()[0].ID, finding.Decision{Verb: finding.Undo, By: c.by}, isOmar)
		if (err == nil) != c.allowed {
			t.Errorf("Undo by %s, %d days into an exception of 9: %v", c.by, c.days, err)
		}
	}
}
