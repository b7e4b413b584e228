package listing

import (
	"cmp"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/lookup"
)

// WriteBlame tells the story of one resource, and says what the ledger does not know of it.
func WriteBlame(screen *text.Screen, cfg *config.Config, life *lookup.Blame) error {
	r, resource := &report{screen: screen, cfg: cfg}, life.Resource
	r.field("Resource", resource.ID)
	r.field("ARN", resource.ARN)
	r.field("Account", list(cmp.Or(cfg.AccountName(resource.Account), resource.Account), resource.Region))
	switch {
	case life.Managed:
		r.field("State", resource.State)
	case resource.State != "":
		r.field("State", "none now; it was last in "+resource.State)
	default:
		r.field("State", "no indexed state holds it")
	}
	if resource.Address != "" {
		r.field("Address", resource.Address)
		r.field("Module", cmp.Or(life.Module, "the root module"))
	}
	r.field("Owner", cmp.Or(resource.Owner, "not known"))
	r.field("Created", r.deed(life.Created, "not known: the ledger has no record of its creation"))
	r.field("Last run", r.deed(life.LastRun, "not known: the ledger has no record of a pipeline changing it"))

	if life.LastRun == nil {
		r.heading("Changes")
	} else {
		r.heading("Changes since that run")
	}
	if r.changes(life.Since...); len(life.Since) == 0 {
		screen.Line("None recorded.")
	}
	r.heading("Findings")
	if tabulate(r, Findings(), life.Findings...); len(life.Findings) == 0 {
		screen.Line("None.")
	}
	return r.done()
}

func (r *report) deed(c *judge.Change, otherwise string) string {
	if c == nil {
		return otherwise
	}
	line := list(minute(c.Time)+" UTC by "+c.Actor.Name+" ("+list(string(c.Origin), c.Pipeline)+")", callLine(c, r.cfg), "event "+c.EventID)
	if c.Pipeline != "" && c.Run.ID == "" {
		line += "; the records do not name the run"
	}
	return line
}
