// Package wanted gives each claim of a state version what the evaluated code says of its instance.
package wanted

import (
	"maps"
	"slices"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// maxUnapplied bounds the lists of what the code wants beyond the state. Past it, nothing is said of the code as a whole.
const maxUnapplied = 200

// AddCode gives each claim what the code says of its instance, and returns what the code wants besides.
func AddCode(claims []ownership.Claim, code *code.Code, evaluation code.Evaluation) *tenure.Unapplied {
	held := make(map[string]bool, len(claims))
	for i := range claims {
		c := &claims[i]
		address := code.Destination(c.Address)
		held[address], c.Uncalled = true, code.Uncalled(address)
		if instance, ok := evaluation.Instances[address]; ok {
			hideSecrets(c, instance)
			c.Code = CodeOf(instance, c.Values)
			continue
		}
		if block, ok := code.Resource(address); ok {
			c.Code = &setting.Code{Unknown: []string{""}, Ignores: block.Ignores}
		}
		if terraform.IsCloudControl(c.Type) { // its block is not evaluated
			continue
		}
		c.Unwanted = !slices.ContainsFunc(evaluation.Unexpanded, func(block string) bool { return block == "" || setting.Under(address, block) })
	}
	if slices.Contains(evaluation.Unexpanded, "") || len(evaluation.Unexpanded) > maxUnapplied {
		return nil
	}
	unapplied := &tenure.Unapplied{Instances: map[string]string{}, Unexpanded: evaluation.Unexpanded}
	for address, instance := range evaluation.Instances {
		if !held[address] {
			unapplied.Instances[address] = instance.Type
		}
	}
	if len(unapplied.Instances) > maxUnapplied {
		return nil
	}
	addAwaited(claims, unapplied, evaluation)
	return unapplied
}

// addAwaited tells each whole of the parts that its code has and its state lacks. Some argument of such a part names its whole.
func addAwaited(claims []ownership.Claim, unapplied *tenure.Unapplied, evaluation code.Evaluation) {
	byArgument := map[setting.Value][]string{}
	for address, typ := range unapplied.Instances {
		if !setting.HoldsOnlyParts(typ) {
			continue
		}
		values := CodeOf(evaluation.Instances[address], nil).Values
		parts := values.OwnParts(typ)
		for _, value := range values {
			byArgument[value] = append(byArgument[value], parts...)
		}
	}
	if len(byArgument) == 0 {
		return
	}
	for i := range claims {
		c := &claims[i]
		if c.Code == nil || len(c.Names) == 0 {
			continue
		}
		var awaited []string
		for _, name := range append([]string{c.ID, c.ARN}, c.Names...) {
			if name != "" {
				awaited = append(awaited, byArgument[setting.Of(name)]...)
			}
		}
		slices.Sort(awaited)
		c.Code.Awaited = slices.Compact(awaited)
	}
}

// hideSecrets drops the state's values of the settings that only the code marks as sensitive.
func hideSecrets(c *ownership.Claim, in code.Instance) {
	if len(in.Secret) == 0 || c.Values == nil {
		return
	}
	secrets := setting.Read(setting.Source{Type: in.Type, JSON: in.Values, Hidden: in.Secret})
	for path, value := range setting.Read(setting.Source{Type: in.Type, JSON: in.Values}) {
		if value == setting.Unknown && !slices.Contains(in.Secret, path) {
			delete(secrets, path) // unknown for some other reason
		}
	}
	c.Values.HideAs(secrets)
	maps.DeleteFunc(c.Tags, func(key, _ string) bool {
		return slices.Contains(in.Secret, "tags") || slices.Contains(in.Secret, "tags."+key)
	})
}

// CodeOf gives the settings of an evaluated instance. It keeps no value of a setting that the state conceals, since the code need not mark it too.
func CodeOf(in code.Instance, state setting.Values) *setting.Code {
	values := setting.Read(setting.Source{Type: in.Type, JSON: in.Values, Hidden: slices.Concat(in.Unknown, in.Secret)})
	values.HideAs(state)
	sets := append(setting.SetPaths(in.Type, in.Values), in.Secret...)
	slices.Sort(sets)
	code := &setting.Code{
		Values: values, Sets: slices.Compact(sets), Unknown: in.Unknown, Nulls: in.Nulls, Ignores: in.Ignores,
		DefaultTags: in.DefaultTags, UnknownIgnoredTags: in.IgnoredTagsUnknown,
	}
	if !in.IgnoredTagsUnknown {
		code.IgnoredTags, code.IgnoredTagPrefixes = in.IgnoredTags, in.IgnoredTagPrefixes
	}
	return code
}
