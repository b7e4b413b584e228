package fix

import (
	"maps"
	"path"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/base/text/hcltext"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/wanted"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// transcribe keeps a setting by copying from the call that last wrote it, where a recipe allows: the ledger follows
// no values inside a list of blocks, or inside a part that has no instance. It reports whether there is such a recipe.
func (p *patcher) transcribe(d *drift, in code.Instance) (bool, error) {
	i := slices.IndexFunc(p.Records, func(r *cloudtrail.Record) bool { return finding.PositionOf(r.Time, r.Key()) == d.Written })
	if i < 0 {
		return false, nil
	}
	r, ok := recipeOf(p.Records[i])
	a, _ := catalog.TerraformArgument(in.Type, setting.Attribute(d.Path))
	switch {
	case !ok:
		return false, nil
	case r.typ == in.Type && r.arguments[a.Name] != "" && a.Form == catalog.Blocks:
		return true, p.transcribeBlocks(d, in, r, p.Records[i])
	case wholes[r.link].typ == in.Type && r.key == "" && !wanted.CodeOf(in, nil).Mentions(a.Name):
		return true, p.transcribePart(d.address, p.attribute(d.address, wholes[r.link].name), p.Records[i])
	}
	return false, nil
}

func (p *patcher) transcribeBlocks(d *drift, in code.Instance, r recipe, record *cloudtrail.Record) error {
	name := setting.Attribute(d.Path)
	tied := func(other *cloudtrail.Record) bool {
		return other != record && other.Name == record.Name && other.Time.Equal(record.Time)
	}
	want, err := r.argument(record, name)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(p.Records, tied):
		return errTie
	case len(location{typ: in.Type}.argument(name).changes(gjson.Get(in.Values, name), want)) > 0 && p.unappliedBlocks(d.address, name):
		return errDefault
	}
	return p.assign(d.address, fields{name: want})
}

// unappliedBlocks is unappliedDefault for a list of blocks.
func (p *patcher) unappliedBlocks(address, name string) bool {
	coded := gjson.Get(p.Code.Evaluate(p.Code.Inputs).Instances[address].Values, name)
	bare := gjson.Get(p.Code.WithoutDefaults().Evaluate(p.Code.Inputs).Instances[address].Values, name)
	return coded.Raw != bare.Raw && !within(coded, gjson.Get(p.stored(address).Values, name))
}

// assign gives some arguments of an instance their values, and checks that the code then has them.
func (p *patcher) assign(address string, f fields) error {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		in := p.instances[address]
		at, touches := location{typ: in.Type}.argument(name), func(path string) bool { return path == "" || setting.Under(path, name) }
		switch {
		case slices.ContainsFunc(slices.Concat(in.Unknown, in.Secret), touches):
			return errUnproven
		case slices.ContainsFunc(in.Ignores, touches) || slices.Contains(in.Ignores, "*"):
			return errIgnored
		}
		if err := p.patch(address, at.changes(gjson.Get(in.Values, name), f[name])); err != nil {
			return err
		}
		if len(at.changes(gjson.Get(p.instances[address].Values, name), f[name])) > 0 {
			return errUnproven
		}
	}
	return nil
}

// transcribePart gives the part that a call set a resource of its own, beside its whole.
func (p *patcher) transcribePart(wholeAddress, wholeName string, record *cloudtrail.Record) error {
	r, _ := recipeOf(record)
	var err error
	if r.key == "" {
		record, err = lastLike(p.Records, record)
	}
	if err != nil {
		return err
	}
	f, err := r.translate(record)
	if err != nil {
		return err
	}
	if wholeName == "" || r.key != "" && f[r.key].IsNull() {
		return errNoValue
	}
	part := newResource{typ: r.typ, id: wholeName, label: wholeName, identity: map[string]string{r.link: wholeName}, arguments: f}
	if r.key != "" {
		key := f[r.key].AsString()
		part.id, part.identity[r.key] = wholeName+r.separator+key, key
		part.label += " " + path.Base(key)
	}
	part.link = code.Argument{Name: r.link, HCL: reference(wholeAddress, wholes[r.link].name, wholeName)}
	_, err = p.ensure(wholeAddress, part)
	return err
}

// newResource is one that AWS has, and that no state holds.
type newResource struct {
	typ, id, label string
	// identity holds the arguments by which it is recognised, if the code has it already.
	identity map[string]string
	// link is the first argument of its block.
	link      code.Argument
	arguments fields
}

// ensure imports a resource beside an instance, or brings the block that the code has for it up to date. It gives its address.
func (p *patcher) ensure(beside string, r newResource) (string, error) {
	for _, address := range slices.Sorted(maps.Keys(p.instances)) {
		if r.is(p.instances[address]) && p.stored(address).Address == "" { // one that state holds is a namesake, as in another region
			return address, p.assign(address, r.arguments)
		}
	}
	return p.addImport(beside, r)
}

func (r newResource) is(in code.Instance) bool {
	for name, value := range r.identity {
		if gjson.Get(in.Values, name).Str != value {
			return false
		}
	}
	return in.Type == r.typ
}

func (p *patcher) addImport(beside string, r newResource) (string, error) {
	rest := maps.Clone(r.arguments)
	delete(rest, r.link.Name)
	next, address, err := p.draft.Import(beside, r.typ, hcltext.Label(r.label), r.id, r.link, cty.ObjectVal(rest), p.others)
	if err == nil {
		p.take(next)
	}
	return address, err
}

// reference reads a whole's attribute where the root module can, and else quotes its value.
func reference(address, attribute, value string) string {
	if expression, ok := code.Reference(address, attribute); ok {
		return expression
	}
	return hcltext.Quote(value)
}
