package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Plan is what a complete, successful plan of one state shows of its AWS resources.
type Plan struct {
	Summary
	// Observations holds one for each instance, by its address in the code.
	Observations map[string]*Observation
}

// Summary is what is known of a plan as a whole.
type Summary struct {
	State string    `json:"-"`
	Time  time.Time `json:"time"`
	// Reading and Against are set only on a reading. The first tells it from the others of its second, and
	// the second is the time of the state version that AWS was compared with.
	Reading string    `json:"reading,omitempty"`
	Against time.Time `json:"against,omitzero"`
	// Diffs holds a digest of what is planned for each address that has anything. The same diff has the same digest.
	Diffs map[string]string `json:"diffs,omitempty"`
	// Exhaustive means that the code does not want an instance that has no observation, unless it has
	// moved to a new address that is to be made. Creates lists the types of those.
	Exhaustive bool     `json:"exhaustive,omitzero"`
	Creates    []string `json:"creates,omitempty"`
	// NewParts lists the rules, attachments and the like that it would make as instances of their own.
	NewParts []NewPart `json:"new_parts,omitempty"`
	// IgnoresTags means that a provider has ignore_tags.
	IgnoresTags bool `json:"ignores_tags,omitzero"`
}

// NewPart is a part that the code has come to want.
type NewPart struct {
	Path string `json:"path"`
	// Arguments are the values of the instance's other arguments, of which one names its whole.
	Arguments []setting.Value `json:"arguments"`
}

// maxNewParts keeps a Summary within one item.
const maxNewParts = 500

// Action is what a plan would do to an instance.
type Action string

// The actions.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Destroy Action = "destroy" // or forget
	// Lapse is for a part that the refresh found deleted, and that the code no longer has. Terraform lists no change for it.
	Lapse Action = "lapse"
)

// Observation is what a plan says of one instance. It is stored, and holds no secret.
type Observation struct {
	Action Action `json:"action"`
	// ID and ARN are those of the resource that the plan's state has there, if any.
	ID  string `json:"id,omitempty"`
	ARN string `json:"arn,omitempty"`
	// MovedFrom is its address in that state, if the code has moved it.
	MovedFrom string `json:"moved_from,omitempty"`
	// Gone means that the refresh found the resource deleted.
	Gone bool `json:"gone,omitzero"`
	// Before holds the values in AWS. After holds those that an apply would leave, unless it has nothing to do.
	Before setting.Values `json:"before,omitempty"`
	After  setting.Values `json:"after,omitempty"`
	// Constants holds the settings that the code gives a constant value.
	Constants setting.Values `json:"constants,omitempty"`
	// These list top-level arguments: those that the code has an expression for, that the refresh found
	// changed, that an apply would alter, and that make it replace the resource.
	Sets      []string `json:"sets,omitempty"`
	Drifted   []string `json:"drifted,omitempty"`
	Changed   []string `json:"changed,omitempty"`
	Replacing []string `json:"replacing,omitempty"`
	// Undoes lists the settings that changed outside Terraform, and that an apply would put back.
	// Leaves lists those that it would not.
	Undoes []string `json:"undoes,omitempty"`
	Leaves []string `json:"leaves,omitempty"`
	// Pending lists the settings that an apply would alter, though AWS has them as the state does. Either the code has
	// changed, or an earlier refresh took drift into the state. It is set only in a plan.
	Pending []string `json:"pending,omitempty"`
	// Unevaluated and Differences are set only in a reading. The first lists the settings whose values in the code
	// are not known, where the empty path is the whole instance.
	Unevaluated []string     `json:"unevaluated,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	// Valueless marks an observation from format 1 of the ledger, which kept no values.
	Valueless bool `json:"valueless,omitzero"`
}

// ShowsDrift reports whether an apply would undo something that was done outside Terraform.
func (o *Observation) ShowsDrift() bool { return o.Gone || len(o.Undoes) > 0 }

// FoundChange reports whether anything was done outside Terraform, or may have been.
func (o *Observation) FoundChange() bool {
	return o.ShowsDrift() || len(o.Leaves)+len(o.Pending) > 0 || slices.ContainsFunc(o.Differences, func(d Difference) bool { return d.InState })
}

// Inconclusive is the error for a well-formed plan that proves nothing. Its text says why.
type Inconclusive string

func (i Inconclusive) Error() string { return string(i) }

// FromTheFuture is a plan whose time has not come.
const FromTheFuture Inconclusive = "its time is in the future, so it would vouch for changes that it cannot have seen"

// clockSlack is how far the clock of whatever made a plan may be ahead.
const clockSlack = 5 * time.Minute

// Dated gives the plan with a time that had passed when it was received.
func (p Plan) Dated(received time.Time) (Plan, error) {
	if p.Time.After(received.Add(clockSlack)) {
		return p, FromTheFuture
	}
	if p.Time.After(received) {
		p.Time = received
	}
	p.Time = p.Time.UTC().Truncate(time.Second)
	return p, nil
}

// TiedWith joins two plans of one state and second. Which came last cannot be told, so of what they say
// of an address it keeps that which closes least. The result is the same whichever is the receiver.
func (p Plan) TiedWith(other Plan) Plan {
	both := Plan{Summary: p.Summary, Observations: map[string]*Observation{}}
	both.Exhaustive, both.IgnoresTags = p.Exhaustive || other.Exhaustive, p.IgnoresTags || other.IgnoresTags
	both.Creates = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Creates, other.Creates))))
	both.NewParts = sortedParts(slices.Concat(p.NewParts, other.NewParts))
	both.Diffs = map[string]string{}
	for _, plan := range []Plan{p, other} {
		for address, diff := range plan.Diffs {
			both.Diffs[address] = max(both.Diffs[address], diff)
		}
		for address, o := range plan.Observations {
			if kept := both.Observations[address]; kept == nil || o.weight() > kept.weight() {
				both.Observations[address] = o
			}
		}
	}
	return both
}

// weight orders observations by how much they found amiss, and then by their content.
func (o *Observation) weight() string {
	return fmt.Sprintf("%t %t %t %v", o.ShowsDrift(), o.Action != NoOp, o.FoundChange(), *o)
}

func sortedParts(parts []NewPart) []NewPart {
	compare := func(a, b NewPart) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), slices.Compare(a.Arguments, b.Arguments))
	}
	slices.SortFunc(parts, compare)
	parts = slices.CompactFunc(parts, func(a, b NewPart) bool { return compare(a, b) == 0 })
	return parts[:min(len(parts), maxNewParts)]
}
