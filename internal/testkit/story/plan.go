package story

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// Planned is one instance in a plan: as its state has it, as AWS does, and as the code wants it.
// Live and Wanted are as InState if they are empty.
type Planned struct{ InState, Live, Wanted Instance }

// Gone is the Live of a resource that was deleted.
const Gone Instance = "null"

func (i Instance) attributes() string {
	return cmp.Or(gjson.Get(string(i), "instances.0.attributes").Raw, "null")
}

// PlanFile is the JSON of a refreshed plan. Its code gives every wanted attribute as a constant.
func PlanFile(at time.Time, instances ...Planned) string {
	var drifts, changes, blocks []string
	for _, p := range instances {
		address := gjson.Get(string(p.InState), "type").Str + "." + gjson.Get(string(p.InState), "name").Str
		change := func(before, after Instance) string {
			action := "update"
			switch {
			case before == after:
				action = "no-op"
			case before == Gone:
				action = "create"
			case after == Gone:
				action = "delete"
			}
			return fmt.Sprintf(`{"address":%q,"mode":"managed","change":{"actions":[%q],"before":%s,"after":%s}}`,
				address, action, before.attributes(), after.attributes())
		}
		live, wanted := cmp.Or(p.Live, p.InState), cmp.Or(p.Wanted, p.InState)
		if live != p.InState {
			drifts = append(drifts, change(p.InState, live))
		}
		changes = append(changes, change(live, wanted))
		var expressions []string
		for name, value := range gjson.Parse(wanted.attributes()).ForEach {
			expressions = append(expressions, fmt.Sprintf(`%q:{"constant_value":%s}`, name.Str, value.Raw))
		}
		blocks = append(blocks, fmt.Sprintf(`{"address":%q,"expressions":{%s}}`, address, strings.Join(expressions, ",")))
	}
	return fmt.Sprintf(`{"format_version":"1.2","timestamp":%q,"complete":true,"resource_drift":[%s],"resource_changes":[%s],`+
		`"configuration":{"root_module":{"resources":[%s]}}}`,
		at.Format(time.RFC3339), strings.Join(drifts, ","), strings.Join(changes, ","), strings.Join(blocks, ","))
}

// Submit takes in a plan of a configured state.
func (s *Stage) Submit(name string, at time.Time, instances ...Planned) ingest.Tally {
	s.t.Helper()
	plan, err := plan.Read(strings.NewReader(PlanFile(at, instances...)), name, time.Time{})
	s.check(err)
	tally, err := s.Plan(s.t.Context(), plan, s.Now())
	s.check(err)
	return tally
}
