package doctor

import (
	"cmp"
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/view"
)

// gapDays is how many days back gaps are looked for.
const gapDays = 7

// Gaps names the recent times whose records were not read, or not logged.
func (r Records) Gaps() Check { return Check{"gaps", r.gaps} }

func (r Records) gaps(ctx context.Context) (problems []Result) {
	since := r.Now.UTC().Truncate(24*time.Hour).AddDate(0, 0, -gapDays)
	known, err := gap.Read(ctx, r.Ledger, cmp.Or(r.Config, config.Default()), since, r.Now)
	if err != nil {
		return unread("for gaps", readLedger, err)
	}
	if len(known.Watches) == 0 && len(known.TrailCalls) == 0 {
		return warn("A new deployment gets one with the next change or sweep. Otherwise, check the trail and the forwarders.",
			"No record has come yet, or none in the last %d days.", gapDays)
	}
	known.Accounts = r.accounts()
	for _, g := range known.Gaps(since, r.Now) {
		switch said := view.Gap(g, r.Config); {
		case g.Cause == gap.Unread:
			problems = append(problems, warn("Check its trail and its forwarders. If the trail has those days, run `driftledger backfill`.", "%s", said)...)
		case r.Now.Sub(g.Until) < time.Minute:
			problems = append(problems, fault("Start the trail, unless another logs the account.", "%s It has not been started since.", said)...)
		default:
			problems = append(problems, warn("Event history has that time: read it with `driftledger scan --lookup --table`.", "%s", said)...)
		}
	}
	return orPass(problems, "No gap is known in the last %d days.", gapDays)
}
