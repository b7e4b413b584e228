package fix

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/wanted"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Input is one finding's drift, and the code that is to keep it.
type Input struct {
	State    string
	Settings []finding.Setting
	// Records are those of the finding's changes. They have the values that a setting keeps only as a digest.
	Records []*cloudtrail.Record
	Code    *code.Draft
	// Sharing holds, by name, the code of the other states that read some of the same files.
	Sharing map[string]*code.Draft
}

// Why a setting cannot be kept, in words for the code's owner.
var (
	errNoValue       = errors.New("the ledger does not have its value: it keeps no secrets and no long or free text, and some records omit values")
	errDefault       = errors.New("the code takes it from a variable's default, which is not what was applied: if a variable file sets it, name that in the state's `var_files`")
	errNoArgument    = errors.New("no argument is known to set it")
	errNotInCode     = errors.New("the code has no such instance, or its count or for_each cannot be evaluated")
	errUnproven      = errors.New("no patch was found that evaluates to the current value")
	errDefaultTag    = errors.New("the provider's default_tags give this tag to every resource")
	errAnyDefault    = errors.New("the provider's default_tags may give this tag too: the code has no provider block, or they cannot be evaluated")
	errPending       = errors.New("it waits for a maintenance window: submit a plan once it has taken effect")
	errRepairPending = errors.New("the pipeline has put it back, which waits for a maintenance window: to keep the change, set it in the code and apply before then")
	errIgnored       = errors.New("plans ignore it, so a value in the code would have no effect")
	errTie           = errors.New("two calls set it in one second, and their order is not known")
	errWholeBlock    = errors.New("the call replaced a whole block, which the record spells in the terms of AWS and not of Terraform")
)

// Refusal is the proposal that leaves the change to a person.
func Refusal(reason string) Proposal { return Proposal{Outcome: Manual, Reason: reason} }

// Propose patches the code for every drifted setting, or for none. There must be at least one.
func Propose(in Input) Proposal {
	p := newPatcher(in)
	if last := p.drifts[len(p.drifts)-1]; last.deletedWhole() {
		_ = p.keep(last) // one edit may take its parts out too; if not, its turn comes after theirs
	}
	for _, d := range p.drifts {
		if err := p.keep(d); err != nil {
			return p.refuse(d, err)
		}
	}
	for _, d := range p.drifts {
		if !p.kept(d) {
			return p.refuse(d, p.whyUnproven(d))
		}
		if name, ok := lacking(p.instances[d.address], d.Path); ok {
			return p.refuse(d, fmt.Errorf("its block also needs %s, whose value is not known", name))
		}
	}
	if d, ok := p.overreach(); ok {
		return p.refuse(d, errors.New("a patch would change it too, though it has not drifted"))
	}
	return p.proposal(p.place(p.drifts[0]))
}

// whyUnproven says why the patched code is not known to want a setting as it now is.
func (p *patcher) whyUnproven(d *drift) error {
	unknown := p.instances[d.address].Unknown
	if setting.Under(d.Path, "tags") && d.Current == setting.Absent && slices.Contains(unknown, "tags_all") && !slices.Contains(unknown, "tags") {
		return errAnyDefault
	}
	return errUnproven
}

// proposal gives the edits that have been made. It has no diff at all if that of one file would show a secret.
func (p *patcher) proposal(place string) Proposal {
	proposal := Proposal{Outcome: Patched, Place: place}
	for _, revised := range p.draft.Revised() {
		proposal.Files = append(proposal.Files, File(revised))
	}
	for _, file := range proposal.Files {
		diff, secretLine := file.diff(p.Code.Secrecy(file.Name), p.draft.Secrecy(file.Name))
		if secretLine > 0 {
			proposal.Patch, proposal.Withheld = "", true
			proposal.Reason = "the diff is not shown, because a line that it changes may hold a secret"
			proposal.Place = fmt.Sprintf("%s:%d", file.Path, secretLine)
			return proposal
		}
		proposal.Patch += diff
	}
	if len(proposal.Files) == 0 {
		proposal.Reason = "the code has the current values already"
	}
	return proposal
}

// patcher takes the code through one edit after another.
type patcher struct {
	Input
	drifts    []*drift
	draft     *code.Draft
	instances map[string]code.Instance // as the draft has them
	others    code.Bystanders
}

func newPatcher(in Input) *patcher {
	p := &patcher{Input: in, others: code.Bystanders{States: in.Sharing}}
	p.take(in.Code)
	p.drifts = driftsOf(in, p.instances)
	for _, d := range p.drifts {
		p.others.Except = append(p.others.Except, d.address)
	}
	return p
}

func (p *patcher) take(draft *code.Draft) {
	p.draft, p.instances = draft, draft.Evaluate(draft.Inputs).Instances
}

// keep makes the edits for one setting.
func (p *patcher) keep(d *drift) error {
	in, coded := p.instances[d.address]
	switch {
	case d.Holder.State != p.State:
		return errors.New("it is not in the state " + p.State)
	case p.gone(d.address) && !d.deleted(), p.kept(d):
		return nil
	case !coded:
		return p.whyUncoded(d.address)
	case d.deleted():
		return p.drop(d, in)
	case d.AwaitsRepair():
		return errRepairPending
	}
	if transcribed, err := p.transcribe(d, in); transcribed {
		d.transcribed = err == nil
		return err
	}
	switch {
	case !d.Current.Comparable() && d.Deferred:
		return errPending
	case !d.Current.Comparable():
		return errNoValue
	case d.Forecast.Step.Action == forecast.ImportIt:
		return p.importPart(d)
	case p.unappliedDefault(d):
		return errDefault
	}
	changes, err := p.changes(d, in)
	if err != nil {
		return err
	}
	return p.patch(d.address, changes)
}

func (p *patcher) patch(address string, changes []code.Change) error {
	for _, change := range changes {
		next, err := p.draft.Patch(address, change, p.others)
		if err != nil {
			return err
		}
		p.take(next)
	}
	return nil
}

func (p *patcher) whyUncoded(address string) error {
	if warnings := p.draft.Warnings(); len(warnings) > 0 {
		return errors.New(strings.Join(warnings, "; "))
	}
	key, _ := terraform.Split(address)
	if folder, _ := p.draft.Module(key); folder == "" && !p.draft.Uncalled(address) {
		return errors.New("its module's code was not found: run terraform init in the code folder")
	}
	return errNotInCode
}

// gone reports whether the finding has the deletion of an instance.
func (p *patcher) gone(address string) bool {
	return slices.ContainsFunc(p.drifts, func(d *drift) bool { return d.address == address && d.deleted() })
}

func (p *patcher) drop(d *drift, in code.Instance) error {
	for path := range wanted.CodeOf(in, nil).Values {
		sibling := setting.Shared(d.Path) && setting.Shared(path) && setting.Attribute(path) == setting.Attribute(d.Path)
		if sibling && !slices.ContainsFunc(p.drifts, func(other *drift) bool { return other.Path == path && other.deleted() }) {
			return fmt.Errorf("the same instance has %s, which remains", path)
		}
	}
	next, err := p.draft.Drop(d.address, p.others)
	if err == nil {
		p.take(next)
	}
	return err
}

func (p *patcher) refuse(d *drift, err error) Proposal {
	subject := d.address
	if d.Path != edit.Whole && d.Path != edit.Unlisted {
		subject = strings.TrimSuffix(d.Path+" of "+d.address, " of ")
	}
	return Proposal{Outcome: Manual, Reason: subject + ": " + err.Error(), Place: p.place(d)}
}

func (p *patcher) place(d *drift) string {
	argument := setting.Attribute(d.Path)
	var value string
	if _, ok := p.Code.UnitSource(); ok { // the argument is in a shared module, so the place of its value says more
		_, key := split(d.Path)
		value = p.Code.Sources(p.Code.Inputs).Place(d.address, argument, key)
	}
	return cmp.Or(value, p.Code.Place(d.address, argument), p.Code.Place(p.Code.Destination(d.Holder.Address), argument))
}
