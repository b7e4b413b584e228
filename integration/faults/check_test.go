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
func (w *world) checkSlack(clean *story.Stage) (alerts, duplicates int) {
	ctx := w.t.Context()
	// A message that becomes critical gets one reply.
	unclaimed, lastReply := map[string]slacktest.Message{}, map[string]string{}
	for _, m := range w.Slack.Messages() {
		unclaimed[m.TS], lastReply[m.Thread] = m, m.TS
	}
	announced := map[string]bool{}
	for c := range w.stream.seen {
		if c.Sink() != outbox.Slack {
			continue
		}
		due, err := clean.Ledger.Outbox(outbox.Slack).Unsent(ctx, c)
		w.check(err)
		messages, err := w.ledger.Outbox(outbox.Slack).Messages(ctx, c, time.Unix(0, 0), w.Now())
		w.check(err)
		for _, m := range messages {
			want := 0
			for _, a := range due {
				if !a.Withdrawn && !a.Time.Before(m.First) && !a.Time.After(m.Last) {
					id := alertID(a.EventID, a.Resource.ID, a.Time)
					if announced[id] {
						w.t.Errorf("two messages count change %s", id)
					}
					want, announced[id] = want+1, true
				}
			}
			if shown, ok := unclaimed[m.TS]; !ok || standing(shown) != want {
				w.t.Errorf("the message of %s from %s to %s should stand for %d changes, and Slack has %q", c, m.First, m.Last, want, shown.Text)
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
			w.t.Errorf("finding %s on %s has a change that was never announced", f.ID, f.Resource.ID)
		}
	}
	w.claimHandovers(unclaimed)
	for ts, m := range unclaimed {
		if w.inWindow.of(ts) == 0 {
			w.t.Errorf("Slack has a surplus message, though no fault struck between its posting and its recording: %s", m.Text)
		}
	}
	return len(announced), len(unclaimed)
}

var (
	movedTo   = regexp.MustCompile(`^\d+ findings? moved to (\S+)$`)
	findingID = regexp.MustCompile(`f-[0-9a-f]{16}`)
)

// claimHandovers takes out the messages that tell an owner of findings that have become theirs. One that says
// nothing which a later one does not is a duplicate, and stays.
func (w *world) claimHandovers(unclaimed map[string]slacktest.Message) {
	told := map[[2]string]bool{}
	for _, m := range slices.Backward(w.Slack.Messages()) {
		match := movedTo.FindStringSubmatch(m.Text)
		if match == nil {
			continue
		}
		owner := match[1]
		if m.Channel != "#"+owner {
			w.t.Errorf("%s has the message %q", m.Channel, m.Text)
		}
		for _, id := range findingID.FindAllString(m.String(), -1) {
			if key := [2]string{owner, id}; !told[key] {
				told[key] = true
				delete(unclaimed, m.TS)
			}
		}
	}
	w.t.Logf("%d findings handed over", len(told))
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
