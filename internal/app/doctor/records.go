package doctor

import (
	"context"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
)

const (
	// overdue is three turns of the job that polls.
	overdue = 45 * time.Minute
	// alertOverdue is three turns of the job that sends what the stream missed.
	alertOverdue = 15 * time.Minute
	readLedger   = "dynamodb:Query and dynamodb:BatchGetItem"
)

// Records makes the checks that go by what the functions have written.
type Records struct {
	Ledger   *ledger.Ledger
	Hub      deployment.Deployment
	Manifest deployment.Manifest
	// Config is nil if it could not be read.
	Config *config.Config
	Now    time.Time
}

func (r Records) readLog(part deployment.Part) string {
	return "Read the log of function " + r.Hub.NameOf(part) + "."
}

// Alerts checks that no alert has long been unsent, to any sink.
func (r Records) Alerts() Check {
	return Check{"alerts", func(ctx context.Context) []Result {
		var results []Result
		for _, sink := range r.Ledger.Under(r.Config).Sinks {
			results = append(results, r.overdueAlerts(ctx, r.Ledger.Outbox(sink))...)
		}
		return orPass(results, "No alert is overdue.")
	}}
}

func (r Records) overdueAlerts(ctx context.Context, box outbox.Outbox) []Result {
	waiting, err := box.Waiting(ctx)
	if err != nil {
		return unread("unsent alerts", readLedger, err)
	}
	var late int
	var oldest time.Duration
	for _, conversation := range waiting {
		times, err := dueTimes(ctx, box, conversation)
		if err != nil {
			return unread("unsent alerts", readLedger, err)
		}
		for _, due := range times {
			if age := r.Now.Sub(due); age > alertOverdue {
				late, oldest = late+1, max(oldest, age)
			}
		}
	}
	if late == 0 {
		return nil
	}
	return fault("Mend any fault in sending, and they go out within 5 minutes. "+r.readLog(deployment.Notify),
		"%s unsent to %s, the oldest for a change %s ago.", text.Count(late, "alert"), box.Sink, span(oldest))
}

// dueTimes gives when each of a conversation's unsent alerts or handovers fell due.
func dueTimes(ctx context.Context, box outbox.Outbox, c outbox.Conversation) (times []time.Time, _ error) {
	if c.OfHandovers() {
		handovers, err := box.Handovers(ctx, c)
		for _, h := range handovers {
			times = append(times, h.Time)
		}
		return times, err
	}
	unsent, err := box.Unsent(ctx, c)
	for _, alert := range unsent {
		if alert.Held == "" {
			times = append(times, alert.Time)
		}
	}
	return times, err
}

// StateLoader finds and reads the configured states.
type StateLoader interface {
	Find(ctx context.Context, cfg *config.Config, extra []string) ([]tenure.Source, error)
	Load(ctx context.Context, s tenure.Source, version string) (tenure.Version, error)
}

// States reads each state, and checks that the ledger has its current version.
func (r Records) States(loader StateLoader) Check {
	return Check{"states", func(ctx context.Context) []Result {
		if r.Config == nil {
			return needsConfiguration("the states")
		}
		sources, err := loader.Find(ctx, r.Config, nil)
		switch {
		case err != nil:
			return unchecked("Correct the states' sources, or run with credentials that can list them.", "Could not list the states: %s.", strings.ReplaceAll(err.Error(), "\n", "; "))
		case len(sources) == 0:
			return warn(`List them under "states" in the configuration.`, "There are no states, so no change can be tied to Terraform.")
		}
		return orPass(each(sources, 4, func(source tenure.Source) []Result { return r.examineState(ctx, loader, source) }),
			"%s indexed, and none is stale.", text.Count(len(sources), "state"))
	}}
}

func (r Records) examineState(ctx context.Context, loader StateLoader, source tenure.Source) []Result {
	indexed, known, err := r.Ledger.LatestVersion(ctx, source.Name)
	if err != nil {
		return unread("state "+source.Name, readLedger, err)
	}
	fix := "Let role " + r.Hub.NameOf(deployment.Index) + " read and decrypt it. " + r.readLog(deployment.Index)
	current, err := loader.Load(ctx, source, "")
	switch {
	case err != nil && !known:
		return fault(fix, "State %s was never indexed, and cannot be read: %s.", source.Name, err)
	case err != nil:
		return unchecked("Mend the state, or run with credentials that can read it.", "Could not check state %s: %s.", source.Name, err)
	case known && indexed.Serial == current.Serial, known && !indexed.Time.Before(current.Time):
		return nil
	case r.Now.Sub(current.Time) <= overdue:
		return warn("Run again after the next poll, within 15 minutes.", "State %s has a new version that is not indexed yet.", source.Name)
	case !known:
		return fault(fix, "State %s was never indexed.", source.Name)
	}
	return fault(fix, "State %s is stale: serial %d was written %s ago, and the ledger has %d.", source.Name, current.Serial, span(r.Now.Sub(current.Time)), indexed.Serial)
}
