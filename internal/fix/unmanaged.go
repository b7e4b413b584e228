package fix

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// ProposeImport brings a finding's unmanaged resource into the code, with the parts that its calls gave it.
// scope is where the state's resources are, unless they say otherwise.
func ProposeImport(in Input, f *finding.Finding, scope ownership.Scope) Proposal {
	p := &patcher{Input: in, others: code.Bystanders{States: in.Sharing}}
	p.take(in.Code)
	address, err := p.importWhole(f, scope)
	if err != nil {
		return Refusal(fmt.Sprintf("no state holds the resource, and its block cannot be written: %v. `driftledger show %s` says how to import it", err, f.ID))
	}
	return p.proposal(p.draft.Place(address, ""))
}

// Located adds a resource's region from its records, if it has none: a bucket's name does not give one.
func Located(r finding.Resource, records []*cloudtrail.Record) finding.Resource {
	for _, record := range records {
		r.Region = cmp.Or(r.Region, gjson.GetBytes(record.Request, "CreateBucketConfiguration.LocationConstraint").Str, record.Region)
	}
	return r
}

func (p *patcher) importWhole(f *finding.Finding, scope ownership.Scope) (string, error) {
	whole, parts, err := replay(p.Records)
	if err != nil {
		return "", err
	}
	if known := f.Step.Import; known.Type != whole.typ || known.ID == "" {
		return "", errors.New("its import id is not known")
	}
	whole.id = f.Step.Import.ID
	beside, ok := p.neighbour(Located(f.Resource, p.Records), scope)
	if !ok {
		return "", fmt.Errorf("the root module of the state %s has no resource in its account and region, whose provider it could share", p.State)
	}
	address, err := p.ensure(beside, whole)
	for _, record := range parts {
		if err == nil {
			err = p.transcribePart(address, whole.label, record)
		}
	}
	return address, err
}

// replay gives the resource that some records created and then changed, and those of the records that gave it parts.
// Each must have a recipe: a block that missed one change would undo it.
func replay(records []*cloudtrail.Record) (whole newResource, parts []*cloudtrail.Record, err error) {
	i := slices.IndexFunc(records, func(record *cloudtrail.Record) bool {
		r, _ := recipeOf(record)
		return r.name != ""
	})
	if i < 0 {
		return whole, nil, errors.New("the finding lacks the call that created it, or that call is not among those that can be copied")
	}
	creation, _ := recipeOf(records[i])
	whole = newResource{typ: creation.typ, arguments: fields{}}
	for _, record := range slices.Concat(records[i:i+1], records[:i], records[i+1:]) {
		switch r, _ := recipeOf(record); {
		case r.typ == whole.typ:
			err = whole.take(r, records, record)
		case wholes[r.link].typ == whole.typ:
			parts = append(parts, record)
		default:
			err = fmt.Errorf("the call %s is not among those that can be copied", record.Name)
		}
		if err != nil {
			return whole, nil, err
		}
	}
	name := whole.arguments[creation.name]
	if name.IsNull() {
		return whole, nil, errNoValue
	}
	whole.label, whole.identity = name.AsString(), map[string]string{creation.name: name.AsString()}
	whole.link = code.Argument{Name: creation.name, HCL: code.Render(name)}
	return whole, parts, nil
}

// take sets the arguments that the latest call like a record's gave.
func (r newResource) take(call recipe, records []*cloudtrail.Record, record *cloudtrail.Record) error {
	last, err := lastLike(records, record)
	if err != nil {
		return err
	}
	f, err := call.translate(last)
	maps.Copy(r.arguments, f)
	return err
}

// neighbour finds an instance of the root module whose provider reaches a resource.
func (p *patcher) neighbour(r finding.Resource, scope ownership.Scope) (string, bool) {
	for _, claim := range ownership.Claims(p.Code.Inputs.State, scope) {
		address := p.Code.Destination(claim.Address)
		in, coded := p.instances[address]
		module, _ := terraform.Split(address)
		reaches := claim.Account == r.Account && (claim.Region == r.Region || catalog.Global(r.Service))
		if coded && module == "" && reaches && !gjson.Get(in.Values, "region").Exists() {
			return address, true
		}
	}
	return "", false
}
