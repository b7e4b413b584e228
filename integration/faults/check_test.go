package faults_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// checkLedger compares every field of every change and finding, and their order. A verdict that a new
// configuration leaves as it was keeps the hash of the old one.
func (w *world) checkLedger(when string, clean *story.Stage) {
	checkSame(w, "changes "+when, clean.Changes(ledger.Filter{}), w.Changes(), cmpopts.IgnoreFields(judge.Change{}, "ConfigHash"))
	checkSame(w, "findings "+when, clean.Findings(), w.Findings())
}

func checkSame[T any](w *world, what string, want, got []T, options ...cmp.Option) {
	if len(want) != len(got) || len(want) == 0 {
		w.t.Errorf("%s: got %d, and the clean run %d", what, len(got), len(want))
	}
	for i := range min(len(want), len(got)) {
		if diff := cmp.Diff(want[i], got[i], options...); diff != "" {
			w.t.Errorf("%s first differ at %d, %+v (-clean +faulty):\n%s", what, i, want[i], diff)
			return
		}
	}
}

var moreChanges = regexp.MustCompile(`\(and (\d+) more changes?\)`)

// standing is how many changes a reader takes a message to stand for.
func standing(m slacktest.Message) int {
	if strings.HasPrefix(m.Text, "Withdrawn") {
		return 0
	}
	if match := moreChanges.FindStringSubmatch(m.Text); match != nil {
		if more, err := strconv.Atoi(match[1]); err == nil {
			return 1 + more
		}
	}
	return 1
}

// alertID also identifies drift that has no event, as only a plan, a reading or a state showed it.
func alertID(eventID, resource string, at time.Time) string {
	if eventID != "" {
		return eventID
	}
	return resource + " at " + at.UTC().Format(time.RFC3339)
}

// checkSlack holds what Slack shows against the clean run's alerts, which were never sent. It gives
// the number of those, and of the messages that Slack got twice.
func (r *run) checkSlack(clean *story.Stage) (alerts, duplicates int) {
	ctx := r.t.Context()
	// A message that becomes critical gets one reply.
	unclaimed, lastReply := map[string]slacktest.Message{}, map[string]string{}
	for _, m := range r.Slack.Messages() {
		unclaimed[m.TS], lastReply[m.Thread] = m, m.TS
	}
	announced := map[string]bool{}
	for c := range r.stream.seen {
		if c.Sink() != outbox.Slack {
			continue
		}
		due, err := clean.Ledger.Outbox(outbox.Slack).Unsent(ctx, c)
		r.check(err)
		messages, err := r.ledger.Outbox(outbox.Slack).Messages(ctx, c, time.Unix(0, 0), r.Now())
		r.check(err)
		for _, m := range messages {
			want := 0
			for _, a := range due {
				if !a.Withdrawn && !a.Time.Before(m.First) && !a.Time.After(m.Last) {
					id := alertID(a.EventID, a.Resource.ID, a.Time)
					if announced[id] {
						r.t.Errorf("two messages count change %s", id)
					}
					want, announced[id] = want+1, true
				}
			}
			if shown, ok := unclaimed[m.TS]; !ok || standing(shown) != want {
				r.t.Errorf("the message of %s from %s to %s should stand for %d changes, and Slack has %q", c, m.First, m.Last, want, shown.Text)
			}
			delete(unclaimed, m.TS)
			if m.Escalated {
				delete(unclaimed, lastReply[m.TS])
			}
		}
	}
	for _, f := range clean.Findings() {
		owed := f.EventIDs
		if len(owed) == 0 {
			owed = []string{alertID("", f.Resource.ID, f.OpenedAt)}
		}
		if slices.ContainsFunc(owed, func(id string) bool { return !announced[id] }) {
			r.t.Errorf("finding %s on %s has a change that was never announced", f.ID, f.Resource.ID)
		}
	}
	r.claimHandovers(unclaimed)
	for ts, m := range unclaimed {
		if r.inWindow.of(ts) == 0 {
			r.t.Errorf("Slack has a surplus message, though no fault struck between its posting and its recording: %s", m.Text)
		}
	}
	return len(announced), len(unclaimed)
}

// dropsNoted adds up the sweep's counts.
func (w *world) dropsNoted(h *history) (total int) {
	const day = 24 * time.Hour
	for at := h.start.Truncate(day); at.Before(w.Now()); at = at.Add(day) {
		drops, err := gap.Dropped(w.t.Context(), w.ledger.Store, at)
		w.check(err)
		for _, d := range drops {
			total += d.Count
		}
	}
	return total
}

func outOfBand(changes []*judge.Change) int {
	return len(slices.DeleteFunc(changes, func(c *judge.Change) bool { return !c.OutOfBand }))
}
