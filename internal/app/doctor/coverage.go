package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
)

// fewDrops is how many drops may be chance, as EventBridge's delivery is best effort.
const fewDrops = 2

// Coverage infers from yesterday's and today's changes which accounts and regions are heard.
func (r Records) Coverage() Check { return Check{"coverage", r.coverage} }

func (r Records) coverage(ctx context.Context) (problems []Result) {
	today := r.Now.UTC().Truncate(24 * time.Hour)
	yesterday := today.AddDate(0, 0, -1)
	changes, heard, unwatched := map[string]int{}, map[string]bool{}, map[string]bool{}
	for change, err := range r.Ledger.Changes(ctx, ledger.Filter{Since: yesterday}) {
		if err != nil {
			return unread("which accounts are heard", readLedger, err)
		}
		changes[change.Account+" "+change.Region]++
		heard[change.Account] = true
		if !app.Regions(r.Manifest.Regions).Watch(change.Region) {
			unwatched[change.Region] = true
		}
	}
	dropped := map[string]int{}
	for _, day := range []time.Time{yesterday, today} {
		drops, err := gap.Dropped(ctx, r.Ledger.Store, day)
		if err != nil {
			return unread("the dropped events", readLedger, err)
		}
		for _, d := range drops {
			dropped[d.Account+" "+d.Region] += d.Count
			heard[d.Account] = true
		}
	}
	for _, place := range slices.Sorted(maps.Keys(dropped)) {
		found := text.Count(dropped[place], "call")
		if dropped[place] > fewDrops && dropped[place] >= changes[place] {
			problems = append(problems, fault(deployForwarder, "%s seems to have no forwarder: since yesterday only the sweep found its %s.", place, found)...)
		} else {
			problems = append(problems, warn("If this goes on, check that place's rules and its queue "+r.Hub.Name+"-forward-dlq.",
				"Since yesterday the sweep found %s in %s that EventBridge did not bring.", found, place)...)
		}
	}
	switch marks, err := gap.SweepMarks(ctx, r.Ledger.Store); {
	case err != nil:
		return append(problems, unread("for missed events", readLedger, err)...)
	case len(marks) == 0 || len(r.behind(marks)) > 0:
		return append(problems, unchecked("See the sweep's result.", "Could not check for missed events without a working sweep.")...)
	}
	problems = orPass(problems, "%s heard since yesterday, and the sweep found no dropped event.", text.Count(len(heard), "account"))
	if len(unwatched) == 0 {
		return problems
	}
	return append(problems, pass("Only the sweep brings the changes of the regions that are not watched: %s.", strings.Join(slices.Sorted(maps.Keys(unwatched)), ", "))...)
}

const giveTrail = "Give the Terraform module the trail's S3 location."

// accounts are those that should be forwarding.
func (r Records) accounts() []string {
	switch {
	case len(r.Manifest.Accounts) > 0:
		return r.Manifest.Accounts
	case r.Config != nil && len(r.Config.Accounts) > 0:
		return slices.Sorted(maps.Keys(r.Config.Accounts))
	}
	return []string{r.Hub.Account}
}
