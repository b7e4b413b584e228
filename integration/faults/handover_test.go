package faults_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// teamsWithMoves each own a state of their name. The last leaves its findings to the digest, and so is told of none.
var teamsWithMoves = []string{"intake", "search", "archive"}

// addMoves has a person change some log groups, which then move between those teams' states. The moves come after
// the outage and far apart, so that the ledger sees the first before the second however late the versions are.
func (h *history) addMoves() {
	times := []time.Duration{0, 10 * roundLength, 19 * roundLength}
	paths := [][]string{
		{"intake", "search", "search"},
		{"intake", "search", "intake"},
		{"intake", "archive", "intake"},
		{"intake", "archive", "search"},
	}
	paths = slices.Repeat(paths, 2) // EventBridge may drop the change to one of a pair
	name := func(n int) string { return fmt.Sprintf("moving_%d", n) }
	for n := range paths {
		h.addRecord(story.Console("kim@example.com").Retain(h.start.Add(roundLength+time.Duration(n)*time.Second), name(n), 60))
	}
	for step, after := range times {
		for i, team := range teamsWithMoves {
			var logs []story.Instance
			for n, path := range paths {
				if path[step] == team {
					logs = append(logs, story.Logs(name(n), name(n), 30))
				}
			}
			v := &version{state: team, file: []byte(story.StateFile(int64(step+1), logs...))}
			h.facts = append(h.facts, &fact{at: h.start.Add(after + time.Duration(i)*time.Minute), version: v})
		}
	}
}

var (
	movedTo   = regexp.MustCompile(`^(\d+) findings? moved to (\S+)$`)
	findingID = regexp.MustCompile(`f-[0-9a-f]{16}`)
)

// A handover is a message that tells an owner of findings that have become theirs.
type handover struct {
	slacktest.Message
	owner    string
	findings []string // those that it lists
	unlisted int      // those that it only counts
}

func (r *run) handovers() (all []handover) {
	for _, m := range r.Slack.Messages() {
		if match := movedTo.FindStringSubmatch(m.Text); match != nil {
			count, err := strconv.Atoi(match[1])
			r.check(err)
			listed := slices.Compact(findingID.FindAllString(m.String(), -1))
			all = append(all, handover{m, match[2], listed, count - len(listed)})
		}
	}
	return all
}

// ownersInTurn gives the owners that each finding has had, as the webhook heard of them. Its queue shares nothing with the handovers'.
// A finding that was withdrawn before the webhook heard of it has none.
func (r *run) ownersInTurn() map[string][]string {
	owners, received := map[string][]string{}, map[string]bool{}
	for _, event := range r.webhook.Accepted() {
		if id := event.Get("data.finding.id").Str; !received[event.Get("id").Str] {
			owners[id] = slices.Compact(append(owners[id], event.Get("data.finding.resource.owner").Str))
		}
		received[event.Get("id").Str] = true
	}
	return owners
}

func timesIn(owners []string, owner string) int {
	return len(slices.DeleteFunc(slices.Clone(owners), func(other string) bool { return other != owner }))
}

// claimHandovers takes out one handover for each time that a finding came to an owner. One that says
// nothing which later ones do not is a duplicate, and stays.
func (r *run) claimHandovers(unclaimed map[string]slacktest.Message) {
	owners, told := r.ownersInTurn(), map[[2]string]int{}
	for _, h := range slices.Backward(r.handovers()) {
		for _, id := range h.findings {
			if key := [2]string{h.owner, id}; told[key] < max(1, timesIn(owners[id], h.owner)) {
				told[key]++
				delete(unclaimed, h.TS)
			}
		}
	}
}

// checkHandovers expects nobody to have been handed a finding that was never theirs. It expects the owner of each
// open finding to have been handed it, if it came back to them or none of its alerts was for them.
func (r *run) checkHandovers(clean *story.Stage) {
	owners, handovers := r.ownersInTurn(), r.handovers()
	for _, h := range handovers {
		if h.Channel != "#"+h.owner {
			r.t.Errorf("%s has the message %q", h.Channel, h.Text)
		}
		for _, id := range h.findings {
			if len(owners[id]) > 0 && !slices.Contains(owners[id], h.owner) {
				r.t.Errorf("%s was handed finding %s, whose owners were %q", h.owner, id, owners[id])
			}
		}
	}
	var moved, returned int
	for _, f := range clean.Findings() {
		if f.Status == finding.Reconciled {
			continue
		}
		owner := f.Resource.Owner
		_, alerts, err := clean.Ledger.WithAlerts(r.t.Context(), f.ID)
		r.check(err)
		switch {
		case timesIn(owners[f.ID], owner) > 1:
			returned++
		case !slices.ContainsFunc(alerts, func(a *finding.Alert) bool { return a.FirstOwner() == owner }):
			moved++
		default:
			continue
		}
		if !slices.ContainsFunc(handovers, func(h handover) bool {
			return h.owner == owner && (h.unlisted > 0 || slices.Contains(h.findings, f.ID))
		}) {
			r.t.Errorf("%s was not handed finding %s on %s, whose owners were %q", owner, f.ID, f.Resource.ID, owners[f.ID])
		}
	}
	r.t.Logf("%d handovers in Slack; %d open findings moved to a new owner, and %d came back", len(handovers), moved, returned)
	if moved == 0 || returned == 0 {
		r.t.Error("the run lacks a finding that moved, or one that came back: try another seed")
	}
}
