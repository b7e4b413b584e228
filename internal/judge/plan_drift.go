package judge

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// maxNamed is how many settings the summary of a plan's drift names.
const maxNamed = 5

// PlanDrift gives the entry for the drift that a plan or a reading found at one address, in the history that
// a record of it would go to. It reports false if the address did not hold the resource that the plan saw.
func (j Judge) PlanDrift(state State, p plan.Summary, held tenure.Tenure, o finding.Observed) (finding.Entry, bool) {
	at, span := p.Time, held.Last(p.Time)
	if span.Claim == nil || !o.IsOf(span.Claim) {
		return finding.Entry{}, false
	}
	claim := span.Claim
	family := ownership.Family{Holder: ownership.Candidate{State: state.Name, Claim: claim}}
	var neighbours []tenure.Tenure
	for _, key := range claim.Keys() {
		for _, t := range j.Facts.Tenures(key).Around(claim) {
			if t.State != state.Name {
				continue
			}
			neighbours = append(neighbours, t)
			if other := t.At(at); other != nil {
				family.Others = append(family.Others, ownership.Candidate{State: t.State, Claim: other})
			}
		}
	}
	family.Whole = family.Holder
	subject := subjectOf(claim, target.Target{})
	whole, isPart := family.Holder.WholeAmong(family.Others)
	if isPart {
		family.Whole = whole
	}
	switch {
	case claim.StandsAlone():
	case isPart:
		subject = subjectOf(whole.Claim, target.Target{})
	case len(claim.Wholes) > 0 && claim.ARN == "":
		subject = finding.NewSubject(subject.Name, state.Name, claim.Address)
	}

	past, since := held.Past(at, neighbours), span.From
	switch {
	case p.IsReading():
		o, since = withAbsorbed(past, o, o.Differences)
	case o.Action == plan.Create && !o.Gone:
		o = withLostPart(held, neighbours, at, o)
	default:
		o, since = withAbsorbed(past, o, pendingDifferences(past[0].Claim, o))
	}
	event := &finding.PlanDriftEvent{Writes: plannedWrites(family, at, o), Adopted: adoptedWrites(family, o), Since: since.Add(-tenure.LongestApply)}
	for i, w := range event.Writes {
		event.Writes[i].Absorbed = slices.Contains(o.Pending, w.Path)
	}
	if !p.IsReading() {
		event.Adopted = append(event.Adopted, confirmedWrites(family, o, held.Disagreements(at))...)
	}
	summary := driftSummary("a plan", o)
	if p.IsReading() {
		event.Writes = vouchedFor(past, event.Writes)
		event.ReadAgainst, summary = cmp.Or(p.Against, span.From), readingSummary(o, claim)
	}
	e := finding.Entry{Subject: subject, Position: finding.AfterCallsOf(at, claim.Address+p.Reading), Time: at, State: state.Name, Event: event}
	if len(event.Writes) == 0 {
		return e, len(event.Adopted) > 0
	}
	e.Owner = state.Owner
	if e.Owner == "" {
		e.Owner, _ = j.Config.OwnerOf(claim.Tags, claim.Account)
	}
	kind, _ := catalog.TerraformType(claim.Type)
	event.Alert = &finding.Alert{
		ID: finding.Fingerprint(string(e.Position), subject.Name, subject.Scope), Subject: subject, Position: e.Position,
		Time: at, Account: claim.Account, Region: claim.Region, Service: kind.Prefix,
		Kind: finding.Drift, Match: ownership.Exact, Severity: severity.Medium, Summary: summary, ByReading: p.IsReading(),
		Resource: finding.Resource{
			ID: cmp.Or(claim.ID, subject.Name), ARN: claim.ARN, State: state.Name, Address: claim.Address, Owner: e.Owner,
			Account: claim.Account, Region: claim.Region, Service: kind.Prefix, Type: catalog.KindOf(claim.ARN),
		},
	}
	if finding.ClassOf(kind.Prefix, event.Alert.Resource.Type) != finding.Other {
		event.Alert.Severity = severity.High
	}
	if slices.ContainsFunc(o.Found(claim), func(d finding.Difference) bool { return d.NextApply.Overwrites() && severity.Exposes(d.Edit) }) {
		event.Alert.Severity = severity.Critical
	}
	return e, true
}

// pendingDifferences gives a plan's pending settings as a reading would. One is not in state if the plan is of a version that has not been indexed.
func pendingDifferences(claim *ownership.Claim, o finding.Observed) (differences []plan.Difference) {
	stored := ownership.Family{Holder: ownership.Candidate{Claim: claim}}
	for _, path := range o.Pending {
		if m, ok := stored.Manager(path); ok {
			differences = append(differences, plan.Difference{Setting: path, Wanted: o.Wanted(m), InState: m.Value().Equals(o.Current(m))})
		}
	}
	return differences
}

// withLostPart gives a plan's observation of an instance that is to be made. If it is a part that AWS lacks, and it left its
// state while the code still had it, then a refresh found it deleted.
func withLostPart(held tenure.Tenure, neighbours []tenure.Tenure, at time.Time, o finding.Observed) finding.Observed {
	all, part := *o.Observation, held.Last(at).Claim
	left, empty := held.Vacated(at)
	all.Gone = empty && slices.Equal(part.Values.OwnParts(part.Type), o.Pending) && slices.ContainsFunc(neighbours, func(t tenure.Tenure) bool {
		whole := t.At(left)
		return whole != nil && part.PartOf(whole) && slices.ContainsFunc(o.Pending, whole.Code.Awaits)
	})
	return finding.Observed{Observation: &all}
}

func driftSummary(finder string, o finding.Observed) string {
	if o.Gone {
		return finder + " found it deleted"
	}
	return finder + " found " + strings.Join(o.Undoes[:min(len(o.Undoes), maxNamed)], ", ") + " changed"
}

// adoptedWrites gives the settings that a plan found changed to the very value that the code has.
func adoptedWrites(f ownership.Family, o finding.Observed) []finding.Write {
	var writes []finding.Write
	for _, path := range o.Leaves {
		if o.Action == plan.Lapse {
			writes = append(writes, finding.Write{Path: path, Value: setting.Absent})
		} else if m, ok := f.Manager(path); ok && m.Claim == f.Holder.Claim && o.Compares(m) {
			writes = append(writes, currentWrite(f, m, o))
		}
	}
	return writes
}

// confirmedWrites gives those of some settings, on which a state and its code disagreed, that a plan found as the code
// wants them. Either the code has taken in what a refresh found, or the copy that was read is out of date.
func confirmedWrites(f ownership.Family, o finding.Observed, paths []string) []finding.Write {
	var writes []finding.Write
	for _, path := range paths {
		if m, ok := f.Manager(path); ok && m.Claim == f.Holder.Claim && o.Confirms(m) && !slices.Contains(o.Leaves, path) {
			writes = append(writes, currentWrite(f, m, o))
		}
	}
	return writes
}

// currentWrite gives the value that a plan found for one of the holder's settings.
func currentWrite(f ownership.Family, m ownership.Manager, o finding.Observed) finding.Write {
	w := finding.Write{Path: m.Path, Value: o.Current(m)}
	if !setting.Shared(m.Path) {
		w.Part = partOf(f, f.Holder)
	}
	return w
}

// plannedWrites gives the settings that a plan found out of line, as the calls that did it would have written them.
func plannedWrites(f ownership.Family, at time.Time, o finding.Observed) []finding.Write {
	instance, paths := f.Holder, o.Undoes
	if o.Gone {
		paths = slices.DeleteFunc(slices.Sorted(maps.Keys(instance.Values)), func(path string) bool {
			h, _ := instance.Values.Holder(instance.Type, path)
			return !setting.Shared(path) || h.Argument != "" || h.Exclusive || setting.Under(path, "rule")
		})
	}
	if o.Gone && len(paths) == 0 {
		return []finding.Write{{Part: partOf(f, instance), Path: edit.Whole, Value: setting.Absent, Expected: &finding.Expectation{
			Wanted: finding.Wanted{Value: setting.Present, Since: at}, Forecast: forecast.Deleted(instance.Address),
			Holder: holderOf(finding.Holder{IsSetting: true}, instance, f.Whole, nil),
		}}}
	}
	var writes []finding.Write
	for _, path := range paths {
		holding, held := instance.Values.Holder(instance.Type, path)
		if !held {
			continue // what a rule was rewritten to: the rule that it was is among the paths too
		}
		m := ownership.Manager{Candidate: instance, Holding: holding, Path: path}
		w, wanted, holder := finding.Write{Path: path, Value: o.Current(m)}, o.Wanted(m), instance
		switch {
		case o.Gone:
			w.Value, wanted = setting.Absent, m.Value()
		case !setting.Shared(path):
			w.Part = partOf(f, instance)
		case m.Exclusive:
			holder = f.Whole
		}
		w.Expected = &finding.Expectation{
			Wanted: finding.Wanted{Value: wanted, Since: at}, Intent: m.Intent(),
			Holder:   holderOf(finding.Holder{IsSetting: setting.Shared(path) && m.IsPart()}, holder, f.Whole, nil),
			Forecast: forecast.Undoing(m, w.Value, wanted, slices.Contains(o.Replacing, setting.Attribute(path))),
		}
		writes = append(writes, w)
	}
	return writes
}
