package html

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/trace"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

const (
	maxFindings = 500
	maxLines    = 30 // of code in a next step
	maxMoments  = 8  // of a finding's changes, and of its decisions
)

type findings struct {
	Since                  time.Time // those that closed earlier are left out
	Listed                 []findingRow
	Owners                 []string // of those listed
	Total, Unreconciled    int
	Repaired, ClosedByHand int
	unreconciledBy         map[string]int
	Unowned                map[string]bool // the ids of the unreconciled that have no clear owner
}

type findingRow struct {
	finding.Finding
	episode  *finding.Episode
	Unowned  bool     // known only of one that is not reconciled
	Notes    []string // of one that is not reconciled: the timeline tells how the others closed
	Timeline []moment
	Omitted  int // earlier changes and decisions
}

// Advice is the next step, without the code that may follow it.
func (f findingRow) Advice() string { return f.Step.Sentence() }

// Code is the lines of Terraform that the next step proposes.
func (f findingRow) Code() []string {
	lines := view.StepCode(&f.Finding)
	if len(lines) > maxLines {
		return append(lines[:maxLines], "…")
	}
	return lines
}

// A moment is a change, a decision or the close.
type moment struct {
	At              time.Time
	Kind, What, Who string
	From            message.Line // the run and pull request of a pipeline's change
}

// readFindings counts the findings that were not done with before a time, and keeps the most pressing, in bounded memory.
func readFindings(ctx context.Context, in Input, since time.Time, actions []digest.Action) (findings, error) {
	all := findings{Since: since, unreconciledBy: map[string]int{}, Unowned: map[string]bool{}}
	states, err := in.Ledger.States(ctx)
	if err != nil {
		return all, err
	}
	trim := func() {
		slices.SortFunc(all.Listed, func(a, b findingRow) int {
			return cmp.Or(standing(&a, actions)-standing(&b, actions), cmp.Compare(b.Severity, a.Severity),
				b.ChangedAt.Compare(a.ChangedAt), strings.Compare(a.ID, b.ID))
		})
		all.Listed = first(all.Listed, maxFindings)
	}
	for e, err := range in.Ledger.MatchingEpisodes(ctx, ledger.FindingFilter{CurrentAt: since, Brief: true}) {
		if err != nil {
			return all, err
		}
		all.Total++
		f := &e.Finding
		row := findingRow{Finding: f.AsOf(in.Now), episode: e}
		switch {
		case f.Status != finding.Reconciled:
			all.Unreconciled++
			all.unreconciledBy[f.Resource.Owner]++
			row.Unowned, err = digest.Unowned(ctx, in.Ledger, in.Config, states, f)
			if err != nil {
				return all, err
			}
			if row.Unowned {
				all.Unowned[f.ID] = true
			}
		case f.How == finding.Manual:
			all.ClosedByHand++
		default:
			all.Repaired++
		}
		all.Listed = append(all.Listed, row)
		if len(all.Listed) == 2*maxFindings {
			trim()
		}
	}
	trim()
	owners := map[string]bool{}
	for i, f := range all.Listed {
		owners[f.Resource.Owner] = true
		if f.Status != finding.Reconciled {
			all.Listed[i].Notes = view.Brief(in.Config.Zone()).Notes(&f.Finding)
		}
	}
	delete(owners, "")
	all.Owners = slices.Sorted(maps.Keys(owners))
	return all, parallel.Each(ctx, len(all.Listed), func(ctx context.Context, i int) error { return all.Listed[i].readTimeline(ctx, in.Ledger) })
}

// standing orders findings: those that need action, then the unsettled, the excepted and the reconciled.
func standing(f *findingRow, actions []digest.Action) int {
	switch {
	case f.Status == finding.Reconciled:
		return 3
	case slices.ContainsFunc(actions, func(a digest.Action) bool { return a.Finding == f.ID }):
		return 0
	case f.Status == finding.Excepted:
		return 2
	}
	return 1
}

func (f *findingRow) readTimeline(ctx context.Context, l *ledger.Ledger) error {
	changes, decided, err := l.ActivityIn(ctx, f.episode, maxMoments)
	if err != nil {
		return err
	}
	if err := trace.NewJoiner(l.Store).Join(ctx, changes...); err != nil {
		return err
	}
	closing, err := trace.ClosingChange(ctx, l, &f.Finding)
	if err != nil {
		return err
	}
	if f.Changes == 0 {
		f.Timeline = append(f.Timeline, moment{At: f.OpenedAt, Kind: "change", What: "A plan showed this drift", Who: "No record explains it"})
	}
	brief := view.Brief(time.UTC)
	decisions := last(decided, maxMoments)
	f.Omitted = max(0, f.Changes-len(changes)) + len(decided) - len(decisions)
	for _, c := range changes {
		who := cmp.Or(c.Actor.Name, "unknown") + " · " + words(c.Origin) + " · " + c.Call
		f.Timeline = append(f.Timeline, moment{At: c.Time, Kind: "change", What: c.Summary, Who: who, From: view.TracedLine(brief, c.Run)})
	}
	for _, decision := range decisions {
		what := strings.TrimSuffix(view.PastTense[decision.Verb]+": "+decision.Reason, ": ")
		f.Timeline = append(f.Timeline, moment{At: decision.At, Kind: "decision", What: what, Who: decision.By + " " + view.Channel(decision)})
	}
	if f.ClosedAt != nil {
		closed := moment{At: *f.ClosedAt, Kind: "close", What: "Reconciled: " + view.Closing(&f.Finding)}
		if closing != nil {
			closed.From = view.TracedLine(brief, closing.Run)
		}
		if f.How != finding.Manual { // whose evidence Closing has given
			closed.Who = f.Evidence
		}
		f.Timeline = append(f.Timeline, closed)
	}
	slices.SortStableFunc(f.Timeline, func(a, b moment) int { return a.At.Compare(b.At) })
	return nil
}
