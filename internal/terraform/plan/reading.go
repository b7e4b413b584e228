package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// A reading is what the provider finds, and would plan, for some instances of a state. It is kept as a
// Plan, but proves less: it leaves instances out, and its code may be a working copy.

// NewReading gives the reading of some instances, by their addresses in the state, which began at a time.
func NewReading(state string, at time.Time, observations map[string]*Observation) Plan {
	content := sha256.New()
	for _, address := range slices.Sorted(maps.Keys(observations)) {
		content.Write(fmt.Append(nil, address, *observations[address]))
	}
	id := hex.EncodeToString(content.Sum(nil)[:6])
	return Plan{Summary: Summary{State: state, Time: at, Reading: id}, Observations: observations}
}

// IsReading reports whether the provider was asked directly, and not through Terraform.
func (s Summary) IsReading() bool { return s.Reading != "" }

// Answer is what the provider said of one instance. It holds secrets.
type Answer struct {
	Type string
	// Stored, Live and Planned are the instance's attributes as JSON: in state, in AWS, and after an apply.
	// Live is empty if the resource is gone. Planned is empty if no plan was made.
	Stored, Live, Planned string
	// Arguments are all the top-level names that code can set. Sets are those that this code does, and
	// Replacing those whose planned change makes the apply replace the resource.
	Arguments, Sets, Replacing []string
	// These list dotted paths: of secrets, of what only the apply would tell, and of what the state is too old to have.
	Sensitive, Unknown, Unstored []string
	// Unevaluated is as in an Observation.
	Unevaluated []string
}

// Observation reduces the answer to its settings, as if a plan had shown it.
func (a Answer) Observation() *Observation {
	stored, live, planned := gjson.Parse(a.Stored), gjson.Parse(a.Live), gjson.Parse(a.Planned)
	if !planned.Exists() {
		planned = live
	}
	refresh, apply := change{Type: a.Type, Actions: []string{"update"}}, change{Type: a.Type, Actions: []string{"update"}}
	refresh.reduce(stored, live, a.Sensitive, nil)
	if !live.Exists() {
		refresh.Actions, apply.Actions, apply.After = []string{"delete"}, []string{"create"}, refresh.Before
		return apply.observation(&refresh, a.Sets)
	}
	apply.reduce(live, planned, a.Sensitive, a.Unknown)

	inAWS := side{values: apply.Before, json: live}
	drift := comparison{a.Type, inAWS, side{refresh.Before, stored, a.Unstored}, a.Sensitive}.differences(a.Arguments)
	undone := comparison{a.Type, inAWS, side{apply.After, planned, a.Unknown}, a.Sensitive}.differences(a.Arguments)
	for i, d := range undone {
		undone[i].Undone, undone[i].InState = true, !slices.ContainsFunc(drift, d.overlaps)
	}
	refresh.Altered, apply.Altered = argumentsOf(drift), argumentsOf(undone)
	apply.Replacing = slices.DeleteFunc(slices.Clone(apply.Altered), func(argument string) bool { return !slices.Contains(a.Replacing, argument) })
	switch {
	case len(undone) == 0:
		apply.Actions = []string{"no-op"}
	case len(apply.Replacing) > 0:
		apply.Actions = []string{"delete", "create"}
		for i, d := range drift { // the new resource has all that the code sets, whatever the provider planned for the old one
			drift[i].Undone = slices.Contains(a.Sets, setting.Attribute(d.Setting))
		}
	}

	o := apply.observation(&refresh, a.Sets)
	o.Unevaluated, o.Differences = a.Unevaluated, distinct(slices.Concat(undone, drift))
	o.Leaves = nil // a plan may take these as adopted, which code alone cannot show
	if !slices.ContainsFunc(undone, func(d Difference) bool { return !d.InState }) {
		o.Undoes = nil
	}
	return o
}

func (d Difference) overlaps(other Difference) bool {
	return setting.Under(d.Setting, other.Setting) || setting.Under(other.Setting, d.Setting)
}

// argumentsOf lists, in order, the top-level arguments that some differences lie in.
func argumentsOf(differences []Difference) []string {
	var names []string
	for _, d := range differences {
		names = append(names, setting.Attribute(d.Setting))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Evaluated reports whether the code's value for a setting was known, so that it could be compared. That is always so
// in a plan. The empty path asks of the whole instance.
func (o *Observation) Evaluated(path string) bool {
	return !slices.ContainsFunc(o.Unevaluated, func(unknown string) bool {
		return unknown == "" || path == "" || setting.Under(path, unknown) || setting.Under(unknown, path)
	})
}
