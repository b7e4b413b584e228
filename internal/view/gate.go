package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gate"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Gate is the gate's answer in words. It is also what --format json writes.
type Gate struct {
	State     string      `json:"state"`
	New       bool        `json:"new_state"`
	PlannedAt time.Time   `json:"planned_at"`
	Passes    bool        `json:"passes"`
	Verdict   string      `json:"verdict"`
	Warnings  []string    `json:"warnings"`
	Findings  []GateDrift `json:"findings"`
	gate.Records
}

// GateDrift is what a plan would do to one resource's drift. Its ID is empty if only the plan shows the drift.
type GateDrift struct {
	ID        string              `json:"id"`
	Address   string              `json:"address"`
	MovedFrom string              `json:"moved_from,omitempty"`
	Outcome   finding.Fate        `json:"outcome"`
	Blocks    bool                `json:"blocks"`
	Destroys  plan.Action         `json:"destroys,omitempty"`
	Kind      finding.Kind        `json:"kind,omitempty"`
	Status    finding.Status      `json:"status,omitempty"`
	Actor     string              `json:"actor,omitempty"`
	Undo      *finding.UndoChoice `json:"undo,omitempty"`
	Settings  []GateSetting       `json:"settings"`
	Notes     []string            `json:"notes"`
	// ClosedByHand is the id of the finding that had this drift until a person closed it.
	ClosedByHand string `json:"closed_by_hand,omitempty"`

	// unrecorded means that the plan overwrites a value that the finding does not have.
	unrecorded bool
}

// GateSetting is what a plan would do to one setting.
type GateSetting struct {
	Path    string       `json:"path"`
	Outcome finding.Fate `json:"outcome"`
	Current string       `json:"current"`
	Planned string       `json:"planned"`
	Actor   string       `json:"actor,omitempty"`
	Via     string       `json:"via,omitempty"`
	Time    time.Time    `json:"time,omitzero"`
}

// GateOf puts the gate's answer into words.
func GateOf(r *gate.Result) Gate {
	g := Gate{State: r.State, New: r.New, PlannedAt: r.PlannedAt, Passes: r.Blocking() == 0, Verdict: gateVerdict(r), Warnings: gateWarnings(r), Records: r.Records}
	for _, d := range r.Drift {
		g.Findings = append(g.Findings, gateDrift(d))
	}
	return g
}

func gateVerdict(r *gate.Result) string {
	switch n := r.Blocking(); {
	case n > 0:
		return "This plan overwrites drift that nobody chose to undo, on " + text.Count(n, "resource") + "."
	case slices.ContainsFunc(r.Drift, func(d gate.Drift) bool { return d.Outcome() == finding.Overwrites }):
		return "This plan overwrites only what someone chose to undo, or what needs no finding."
	case len(r.Drift) > 0:
		return "This plan overwrites no drift."
	case r.New:
		return "This state is new to the ledger, and its plan shows no drift."
	}
	return "The state has no findings, and this plan shows no drift."
}

func gateWarnings(r *gate.Result) (warnings []string) {
	if r.Scope != "" {
		warnings = append(warnings, "The answer holds only for this very plan: "+string(r.Scope)+".")
	}
	unseen := func(d gate.Drift) bool {
		return slices.ContainsFunc(d.Settings, func(s gate.Setting) bool { return s.Unseen })
	}
	if slices.ContainsFunc(r.Drift, unseen) {
		warnings = append(warnings, "The plan, of "+Minute(r.PlannedAt)+" UTC, is older than some of these changes. A new plan may overwrite them.")
	}
	switch records := r.Records; {
	case records.Stale && records.Newest.IsZero():
		warnings = append(warnings, "The records are stale: the ledger holds no change, so only drift that the plan shows is known.")
	case len(records.StaleAccounts) > 0:
		warnings = append(warnings, "The records are stale: no change of the last day was found in "+strings.Join(records.StaleAccounts, " or ")+". Later drift is known only if the plan shows it.")
	case records.Stale:
		warnings = append(warnings, "The records are stale: the newest change is of "+Minute(records.Newest)+" UTC. Later drift is known only if the plan shows it.")
	}
	if r.Records.StateUnread {
		warnings = append(warnings, "The state's latest version could not be read. Drift of what it added is known only if the plan shows it.")
	}
	for _, g := range r.Records.Gaps {
		warnings = append(warnings, Gap(g, nil)+" Drift of that time may be known only if the plan shows it.")
	}
	for _, d := range r.Records.Dropped {
		warnings = append(warnings, fmt.Sprintf("On %s only the sweep found %s in %s %s, so the latest changes there may be missing.", d.Day, text.Count(d.Count, "call"), d.Account, d.Region))
	}
	return warnings
}

func gateDrift(d gate.Drift) GateDrift {
	g := GateDrift{Address: d.Address, MovedFrom: d.MovedFrom, Outcome: d.Outcome(), Blocks: d.Blocks(), Destroys: d.Destroys, unrecorded: d.OverwritesUnrecorded()}
	for _, s := range d.Settings {
		g.Settings = append(g.Settings, gateSetting(s))
	}
	if d.MovedFrom != "" {
		g.Notes = append(g.Notes, "moved from "+d.MovedFrom)
	}
	f := d.Finding
	switch {
	case d.Excused:
		g.Notes = append(g.Notes, "the change needs no finding, as automation or AWS made it, or a rule covers it")
	case d.ClosedByHand != "":
		g.ClosedByHand = d.ClosedByHand
		g.Notes = append(g.Notes, "finding "+d.ClosedByHand+" was closed by hand, but its drift is still there")
	case f == nil:
		g.Notes = append(g.Notes, "only the plan shows this: the ledger has no finding for it")
	default:
		g.ID, g.Kind, g.Status, g.Actor, g.Undo = f.ID, f.Kind, f.Status, f.Actor, f.Undo
		g.Address = cmp.Or(g.Address, Resource(f.Resource))
		g.Notes = slices.Concat(g.Notes, []string{"finding " + f.ID + ": " + Happened(f)}, Full.Notes(f))
		if traced := Full.Traced(d.Run); traced != "" {
			g.Notes = append(g.Notes, "its latest change: "+traced)
		}
		if g.unrecorded {
			g.Notes = append(g.Notes, "the plan finds a value that no record shows, so undoing the finding does not cover it")
		}
	}
	return g
}

func gateSetting(s gate.Setting) GateSetting {
	g := GateSetting{Path: s.Path, Outcome: s.Outcome, Current: gateValue(s.Path, s.Current), Planned: gateValue(s.Path, s.Planned)}
	switch s.Path {
	case edit.Whole:
		g.Path = cmp.Or(s.Part, "the resource")
	case edit.Unlisted:
		g.Path = "other settings"
	}
	if s.By != nil {
		g.Actor, g.Via, g.Time = s.By.Actor.Name, cmp.Or(s.By.Tool, string(s.By.Origin)), s.By.Time
	}
	return g
}

// gateValue quotes a value that can be shown, and describes any other.
func gateValue(path string, v setting.Value) string {
	switch shown, ok := v.Text(); {
	case ok:
		return strconv.Quote(shown)
	case v == setting.Absent && (path == edit.Whole || strings.HasSuffix(path, "]")):
		return "absent"
	case v == setting.Absent:
		return "empty or default"
	case v == setting.Present:
		return "present"
	case v.Comparable():
		return "a long value"
	}
	return "not shown"
}

// Listed gives what a person should read. Resources in no state that the plan leaves so are only counted, in a sentence.
func (g Gate) Listed() (listed []GateDrift, rest string) {
	listed = slices.DeleteFunc(slices.Clone(g.Findings), func(d GateDrift) bool { return d.Kind == finding.Unmanaged && d.Outcome == finding.Leaves })
	if n := len(g.Findings) - len(listed); n > 0 {
		rest = "It leaves " + text.Count(n, "unmanaged resource") + " in the state's accounts."
	}
	return listed, rest
}

// Alarm warns that the apply would delete the resource. It is empty if it would not.
func (d GateDrift) Alarm() string {
	switch d.Destroys {
	case plan.Replace:
		return "The apply DESTROYS this resource and creates another."
	case plan.Destroy:
		return "The apply DESTROYS this resource."
	default:
		return ""
	}
}

// Who says who changed the setting, how and when. It is empty if no record says.
func (s GateSetting) Who() string {
	if s.Actor == "" {
		return ""
	}
	return Join(s.Actor+" via "+s.Via, Minute(s.Time)+" UTC")
}

// Advice says how to get a plan that the gate stops past it. Commands are between backticks.
func (g Gate) Advice() (advice []string) {
	if slices.ContainsFunc(g.Findings, func(d GateDrift) bool { return d.Blocks && d.ID != "" }) {
		advice = append(advice, "To keep a change, put it in the code: `driftledger fix FINDING` writes the patch. To let the apply undo it: `driftledger finding undo FINDING`.")
	}
	if slices.ContainsFunc(g.Findings, func(d GateDrift) bool { return d.ClosedByHand != "" }) {
		advice = append(advice, "To keep or undo drift that was closed by hand, first reopen its finding: `driftledger finding reopen FINDING --reason TEXT`.")
	}
	if slices.ContainsFunc(g.Findings, func(d GateDrift) bool { return d.Blocks && d.ID == "" && d.ClosedByHand == "" }) {
		advice = append(advice, "Drift with no finding gets one when a plan of the default branch is submitted, as with `driftledger plan`. It can then be kept or undone.")
	}
	if slices.ContainsFunc(g.Findings, func(d GateDrift) bool { return d.unrecorded }) {
		advice = append(advice, "A finding takes in a value that no record shows when a plan of the default branch is submitted, as with `driftledger plan`.")
	}
	return advice
}
