package terminal

import (
	"cmp"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/lookup"
	"github.com/driftledger/driftledger/internal/view"
)

// WriteBlame tells the story of one resource, and says what the ledger does not know of it.
func WriteBlame(screen *text.Screen, cfg *config.Config, blame *lookup.Blame) error {
	r, resource := &report{screen: screen, cfg: cfg}, blame.Resource
	r.field("Resource", resource.ID)
	r.field("ARN", resource.ARN)
	r.field("Account", view.Join(cmp.Or(cfg.AccountName(resource.Account), resource.Account), resource.Region))
	switch {
	case blame.Managed:
		r.field("State", resource.State)
	case resource.State != "":
		r.field("State", "none now; it was last in "+resource.State)
	default:
		r.field("State", "no indexed state holds it")
	}
	if resource.Address != "" {
		r.field("Address", resource.Address)
		r.field("Module", cmp.Or(blame.Module, "the root module"))
	}
	r.field("Owner", cmp.Or(resource.Owner, "not known"))
	r.field("Created", r.describe(blame.Created, "not known: the ledger has no record of its creation"))
	r.field("Last run", r.describe(blame.LastRun, "not known: the ledger has no record of a pipeline changing it"))
	if last := blame.LastRun; last != nil {
		r.field("From", view.Full.PullRequest(last.Run))
		r.field("Review", view.Full.Review(last.Run))
		r.field("Links", strings.TrimSpace(view.Link(last.Run.PullRequestURL)+" "+view.Link(last.Run.URL)))
	}

	if blame.LastRun == nil {
		r.heading("Changes")
	} else {
		r.heading("Changes since that run")
	}
	r.changes(blame.Since...)
	if len(blame.Since) == 0 {
		screen.Line("None recorded.")
	}
	r.heading("Findings")
	tabulate(r, Findings(), blame.Findings...)
	if len(blame.Findings) == 0 {
		screen.Line("None.")
	}
	return r.done()
}

func (r *report) describe(c *judge.Change, otherwise string) string {
	if c == nil {
		return otherwise
	}
	line := view.Join(view.Minute(c.Time)+" UTC by "+c.Actor.Name+" ("+view.Join(string(c.Origin), c.Pipeline)+")", callLine(c, r.cfg), "event "+c.EventID)
	if c.Pipeline != "" && c.Run.ID == "" && c.Run.Commit == "" && c.Run.PullRequest == 0 {
		line += "; the records do not name the run"
	}
	return line
}
