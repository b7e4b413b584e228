package doctor

import (
	"context"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/app/statepoll"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/gap"
)

const (
	// stalled allows for a watermark that trails the clock, as files come late.
	stalled = time.Hour
	// silent is how long an account may go with no trail file. Reads make files too, so an idle one seldom does.
	silent = 24 * time.Hour
)

// Sweep checks that the sweep keeps up, and that each account's trail files still come.
func (r Records) Sweep() Check { return Check{"sweep", r.sweep} }

func (r Records) sweep(ctx context.Context) (problems []Result) {
	if r.Manifest.Trail == "" {
		return warn(giveTrail, "There is no sweep, so an event that EventBridge drops is lost.")
	}
	marks, err := gap.SweepMarks(ctx, r.Ledger.Store)
	if err != nil {
		return unread("the sweep", readLedger, err)
	}
	fix := "Check that its schedule is on and that it can list the trail. " + r.readLog(deployment.Jobs)
	if len(marks) == 0 {
		return r.neverSwept(ctx, fix)
	}
	if behind := r.behind(marks); len(behind) > 0 {
		worst := slices.MinFunc(behind, func(a, b gap.SweepMark) int { return a.Watermark.Compare(b.Watermark) })
		return fault(fix, "The sweep has stalled in %d of %s: %s %s is %s behind.",
			len(behind), text.Count(len(marks), "folder"), worst.Account, worst.Region, span(r.Now.Sub(worst.Watermark)))
	}
	for _, account := range r.accounts() {
		if !slices.ContainsFunc(marks, func(m gap.SweepMark) bool {
			return m.Account == account && min(r.Now.Sub(m.NewestFile), r.Now.Sub(m.FirstSwept)) <= silent
		}) {
			problems = append(problems, fault("Check that its trail is logging to "+r.Manifest.Trail+".", "Account %s has gone quiet: the sweep saw no trail file in %s.", account, span(silent))...)
		}
	}
	return orPass(problems, "Up to date in %s of the trail.", text.Count(len(marks), "folder"))
}

// neverSwept is a warning for as long as it may take to let the functions into the trail's bucket.
func (r Records) neverSwept(ctx context.Context, fix string) []Result {
	wait, err := gap.ReadSweepWait(ctx, r.Ledger.Store)
	switch {
	case err != nil:
		return unread("the sweep", readLedger, err)
	case wait.Since.IsZero():
		return fault("A new deployment sweeps within 15 minutes. "+fix, "The sweep has never read %s.", r.Manifest.Trail)
	}
	fix = "Check the module's trail. Give its bucket the module's bucket_policy_statements and its key the key_policy_statements, or set trail_role."
	if r.Manifest.TrailRole != "" {
		fix = "Check the module's trail. Make " + r.Manifest.TrailRole + " as the module's bucket_roles says, and give the trail's key the key_policy_statements."
	}
	fix += " The sweep tries every 15 minutes."
	if waited := r.Now.Sub(wait.Since); waited > stalled {
		return fault(fix, "The sweep has been unable to read the trail for %s: %s.", span(waited), wait.Reason)
	}
	return warn(fix, "The sweep cannot read the trail yet: %s.", wait.Reason)
}

func (r Records) behind(marks []gap.SweepMark) []gap.SweepMark {
	return slices.DeleteFunc(slices.Clone(marks), func(m gap.SweepMark) bool { return r.Now.Sub(m.Watermark) <= stalled })
}

// Polling reports what the functions, with their own roles, made of the states.
func (r Records) Polling() Check { return Check{"polling", r.polling} }

func (r Records) polling(ctx context.Context) (problems []Result) {
	polls, err := statepoll.Polls(r.Ledger.Store).All(ctx)
	switch {
	case err != nil:
		return unread("polling", readLedger, err)
	case len(polls) == 0 && r.Config != nil && len(r.Config.States) == 0:
		return pass("There are no states to poll.")
	case !slices.ContainsFunc(polls, func(p statepoll.Poll) bool { return r.Now.Sub(p.Time) <= overdue }):
		return fault("A new deployment polls within 15 minutes. Check that the schedule is on. "+r.readLog(deployment.Jobs), "No state was polled in the last %s.", span(overdue))
	}
	for i := range polls {
		if poll := &polls[i]; poll.Error != "" {
			problems = append(problems, fault("Correct its source, or let roles "+r.Hub.NameOf(deployment.Jobs)+" and "+r.Hub.NameOf(deployment.Index)+" read it.",
				"State %s is unreadable: %s.", poll.State, poll.Error)...)
		}
	}
	return orPass(problems, "%s polled with no error.", text.Count(len(polls), "state"))
}
