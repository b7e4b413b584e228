package judge

import (
	"slices"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/redact"
)

// Observation is a record as the ledger keeps it. Every verdict is reached from one, so that
// judging a stored change again gives what judging the record first did.
type Observation struct {
	Record *cloudtrail.Record `json:"record"`
	Hash   string             `json:"hash"`
	// Redaction is the redact.Version under which the change was first stored, or last lost a value. The first had none.
	Redaction int `json:"redaction,omitzero"`
	// Uncut is what was read from the whole record, if Record had to be cut.
	Uncut *Uncut `json:"uncut,omitempty"`
	// Sessions are those that the last verdict rested on.
	Sessions []origin.Session `json:"sessions,omitempty"`
	// Guarded means that the call was aimed at driftledger's own deployment.
	Guarded bool `json:"guarded,omitzero"`
	// Installs means that the call put a part of that deployment in place, which is no tampering.
	Installs bool `json:"installs,omitzero"`
	// Backfilled means that it was old when it was first stored, so its alerts are held.
	Backfilled bool `json:"backfilled,omitzero"`
	// Stored means that the ledger has the change, so it keeps its place there whatever its effect now is.
	Stored bool `json:"-"`

	// What is read from Record on first use. An Observation is therefore for one goroutine at a time.
	read    *reading
	naming  *target.Naming
	request *edit.Request
}

// reading is what a record tells under any configuration.
type reading struct {
	call   catalog.Call
	asked  config.Call // what the configuration's rules ask of it
	effect effect.Effect
	why    string
}

func (o *Observation) reading() *reading {
	if o.read == nil {
		call := catalog.Lookup(o.Record.Source, o.Record.Name)
		o.read = &reading{call: call, asked: ruleCall(o.Record, call)}
		o.read.effect, o.read.why = effect.Of(o.Record, call)
	}
	return o.read
}

// Uncut holds what a cut record can no longer tell.
type Uncut struct {
	Naming  target.Naming `json:"naming"`
	Details []Detail      `json:"details"` // one for each target
}

// Detail is what a call did to one target.
type Detail struct {
	Description edit.Description  `json:"description"`
	Tags        map[string]string `json:"tags,omitempty"`
	Severity    severity.Level    `json:"severity"`
	Reason      string            `json:"reason"`
}

// Observe reads a record for keeping.
func Observe(r *cloudtrail.Record) *Observation {
	o := &Observation{Record: r.Trim(), Hash: r.Hash(), Redaction: redact.Version}
	if o.Record.Cut {
		o.Uncut = (&Observation{Record: r}).uncut()
	}
	return o
}

func (o *Observation) uncut() *Uncut {
	uncut := &Uncut{Naming: o.Naming()}
	for i := range uncut.Naming.Targets {
		in := o.input(i)
		detail := describe(in, origin.Actor{})
		detail.Tags = edit.Tags(in)
		uncut.Details = append(uncut.Details, detail)
	}
	return uncut
}

// RedactAgain returns a stored observation without what today's rules take out, so that no amendment repeats a
// secret that earlier rules let through. One that loses nothing stays as it is, and so causes no amendment.
func (o *Observation) RedactAgain() *Observation {
	if o.Redaction >= redact.Version {
		return o
	}
	record, lost := o.Record.RedactAgain()
	if !lost {
		return o
	}
	again := &Observation{
		Record: record, Hash: record.Hash(), Redaction: redact.Version,
		Sessions: o.Sessions, Guarded: o.Guarded, Installs: o.Installs, Backfilled: o.Backfilled, Stored: o.Stored,
	}
	if o.Uncut != nil {
		// The targets and their severities stay. What was said of them may quote a secret, so it is read afresh.
		again.Uncut = (&Observation{Record: record, naming: &o.Uncut.Naming}).uncut()
		for i, detail := range o.Uncut.Details {
			again.Uncut.Details[i].Severity, again.Uncut.Details[i].Reason = detail.Severity, detail.Reason
		}
	}
	return again
}

// With returns the fullest observation that this one and another copy of its record allow.
func (o *Observation) With(copied *cloudtrail.Record) *Observation {
	merged := cloudtrail.Merge(o.Record, copied)
	fuller := &Observation{Record: merged.Trim(), Hash: o.Hash, Uncut: o.Uncut}
	if !merged.Cut || o.Uncut == nil {
		fuller = Observe(merged)
	}
	fuller.Redaction = o.Redaction
	fuller.Sessions, fuller.Backfilled, fuller.Stored = o.Sessions, o.Backfilled, o.Stored
	fuller.Guarded, fuller.Installs = o.Guarded, o.Installs
	return fuller
}

// Naming gives the resources that the call was aimed at.
func (o *Observation) Naming() target.Naming {
	if o.Uncut != nil {
		return o.Uncut.Naming
	}
	if o.naming == nil {
		o.naming = new(target.Of(o.Record, o.reading().call))
	}
	return *o.naming
}

// input is the call on its ith target. An unresolved write has only a zeroth, which is empty.
func (o *Observation) input(i int) edit.Input {
	naming := o.Naming()
	if o.request == nil {
		o.request = edit.ReadRequest(o.Record)
	}
	in := edit.Input{Record: o.Record, Call: o.reading().call, Action: naming.Action, Request: o.request}
	if i < len(naming.Targets) {
		in.Target = naming.Targets[i]
	}
	return in
}

// detail says what the call did to its ith target.
func (o *Observation) detail(i int, in edit.Input, actor origin.Actor) Detail {
	detail := describe(in, actor)
	if in.Later && detail.Severity < severity.Critical && !onlyAdds(detail.Description) {
		// A later state that has another value is no record of the old one, but is reason enough to rank the call by.
		in.Later = false
		if compared := describe(in, actor); compared.Severity > detail.Severity {
			detail.Severity, detail.Reason = compared.Severity, compared.Reason
		}
	}
	if o.Uncut == nil || i >= len(o.Uncut.Details) {
		return detail
	}
	whole := o.Uncut.Details[i]
	if detail.Severity > whole.Severity {
		whole.Severity, whole.Reason = detail.Severity, detail.Reason
	}
	return whole
}

// onlyAdds reports whether a call replaced and removed nothing, so that no earlier value could make it graver.
func onlyAdds(d edit.Description) bool {
	return !slices.ContainsFunc(d.Stated, func(e edit.Edit) bool { return e.Op != edit.Add || e.All })
}

func (o *Observation) tags(i int) map[string]string {
	if o.Uncut != nil {
		return o.Uncut.Details[i].Tags
	}
	return edit.Tags(o.input(i))
}

// describe keeps what makes a call critical from being among the edits that its summary only counts.
func describe(in edit.Input, actor origin.Actor) Detail {
	d := Detail{Description: edit.Describe(in)}
	d.Severity, d.Reason = severity.Of(in, d.Description, actor)
	if d.Severity == severity.Critical && d.Description.Abridged {
		in.Leads = func(e edit.Edit) bool { return severity.CriticalAlone(in, e) }
		d.Description = edit.Describe(in)
	}
	return d
}
