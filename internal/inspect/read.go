package inspect

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// whyNotRead gives the reason for which an instance is left alone, or "".
func (r *run) whyNotRead(i *instance) string {
	resource, known := r.schemas.Resources[i.Type]
	switch {
	case !known:
		return "the provider has no such type"
	case fetchesSecret(Type{i.Type, resource}, i.stored.Values):
		return "reading it would fetch a secret or stored data"
	case i.stored.Values == "":
		return "the state is from before Terraform 0.12"
	case i.Account == "":
		return "its account is not known: set `account` in the state's entry"
	case r.regionOf(i) == "":
		return "its region is not known: set `region` in the state's entry"
	}
	return ""
}

// fetchesSecret reports whether reading an instance would ask AWS for a secret, or for stored data.
func fetchesSecret(t Type, attributes string) bool {
	return redact.ReadFetchesSecret(t.Name) || t.HoldsComputedSecret(attributes) && !redact.SecretGivenOnce(t.Name) ||
		gjson.Get(attributes, "get_password_data").Bool()
}

func failed(i *instance, err error) Result {
	return Result{Address: i.Address, Outcome: Unchecked, Reason: err.Error(), Failed: true, fault: err}
}

func (r *run) read(ctx context.Context, i *instance) Result {
	t := Type{i.Type, r.schemas.Resources[i.Type]}
	stored, err := r.session.Upgrade(ctx, t, i.stored.SchemaVersion, i.stored.Values)
	if err != nil {
		return failed(i, err)
	}
	live, err := r.session.Read(ctx, t, stored)
	if err != nil {
		return failed(i, err)
	}
	answer := plan.Answer{Type: i.Type, Stored: asJSON(stored), Arguments: t.Arguments(), Sensitive: slices.Concat(t.Sensitive(), i.stored.Sensitive)}
	_, answer.Unstored = t.Compare(i.stored.Values)
	if i.code != nil {
		answer.Sensitive = append(answer.Sensitive, i.code.Secret...)
	}
	result := Result{Address: i.Address, Outcome: Same}
	switch {
	case live.IsNull() && i.Unwanted:
		return Result{Address: i.Address, Outcome: Gone, Reason: "the code no longer has it either"}
	case !live.IsNull():
		answer.Live = asJSON(live)
		result.Reason = r.plan(ctx, i, t, live, &answer)
	}

	o := answer.Observation()
	o.Differences = slices.DeleteFunc(o.Differences, func(d plan.Difference) bool { return !d.Undone && r.stack.heldElsewhere(i, d) })
	result.observation, result.Edits = o, finding.Observed{Observation: o}.Found(i.Claim)
	switch {
	case o.Gone:
		result.Outcome = Gone
	case len(result.Edits) > 0:
		result.Outcome = Differs
	}
	return result
}

// plan adds to an answer what an apply would do, or gives the reason for which that is not known.
func (r *run) plan(ctx context.Context, i *instance, t Type, live cty.Value, answer *plan.Answer) (reason string) {
	answer.Unevaluated = []string{""}
	switch {
	case !r.stack.hasCode:
		return "the state's entry has no `code`"
	case i.Unwanted:
		return "the code no longer has it"
	case i.code == nil:
		return "its block could not be evaluated"
	}
	config, unevaluated, err := configOf(i, t, live)
	if err != nil {
		return "in the code, " + err.Error()
	}
	planned, err := r.session.Plan(ctx, t, live, config)
	if err != nil {
		return "the provider could not plan: " + err.Error()
	}
	answer.Planned, answer.Unknown, answer.Replacing = asJSON(planned.Value), unknownPaths(planned.Value), planned.Replacing
	answer.Unevaluated = unevaluated
	for name := range gjson.Parse(i.code.Values).ForEach {
		answer.Sets = append(answer.Sets, strings.Clone(name.Str))
	}
	slices.Sort(answer.Sets)
	return ""
}

// asJSON writes a value as a plan does, with null for what is not known.
func asJSON(value cty.Value) string {
	text, _ := ctyjson.SimpleJSONValue{Value: cty.UnknownAsNull(value)}.MarshalJSON() // only an unknown or a marked value fails
	return string(text)
}

// unknownPaths lists what only an apply would tell, dotted and without list indexes.
func unknownPaths(value cty.Value) []string {
	var paths []string
	for path, inner := range cty.DeepValues(value) {
		if inner.IsKnown() {
			continue
		}
		var names []string
		for _, step := range path {
			if attribute, ok := step.(cty.GetAttrStep); ok {
				names = append(names, attribute.Name)
			}
		}
		paths = append(paths, strings.Join(names, "."))
	}
	return paths
}
