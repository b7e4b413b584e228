package judge

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
)

// place is where one target stood among the states when the call was made.
type place struct {
	ownership.Answer
	names    []string
	question ownership.Question
	// neighbours are the claims in force under its names, and later those that were yet to come.
	neighbours []ownership.Candidate
	later      []tenure.Holding
	keys       []ownership.Key
	tenures    []tenure.Tenure
	// bySightings marks a place that other records of the resource can alter.
	bySightings bool
}

// place joins a target as of its event time. An apply also joins to what its next version claims,
// and so does whoever touches a resource between its creation by an apply and that version.
func (j Judge) place(in edit.Input, by origin.Origin) place {
	if in.Target.ID == "" {
		return place{Answer: ownership.Answer{Reason: "unresolved: the record names no resource"}}
	}
	var (
		p        place
		tenures  = make([]tenure.Tenure, 0, 8)
		when     = in.Record.Time
		question = ownership.Question{Record: in.Record, Call: in.Call, Action: in.Action, Target: in.Target}
	)
	keys := question.Keys()
	p.names = append(make([]string, 0, 1+len(keys)), in.Target.Name)
	for _, key := range keys {
		p.names = append(p.names, key.Name)
		for _, t := range j.Facts.Tenures(key).Near(question) {
			if _, known := j.Facts.State(t.State); known {
				tenures = append(tenures, t)
			}
		}
	}
	current, later := tenure.AsOf(tenures, when)
	p.neighbours = make([]ownership.Candidate, len(current))
	for i, h := range current {
		p.neighbours[i] = h.Candidate
	}
	p.question, p.later, p.keys, p.tenures = question, later, keys, tenures
	join := func(apply time.Time) ownership.Answer {
		candidates := slices.Clip(p.neighbours)
		for _, h := range later {
			if !apply.IsZero() && h.ResultOf(apply) {
				candidates = append(candidates, h.Candidate)
			}
		}
		return ownership.Join(question, candidates)
	}

	if applies(by) {
		p.Answer = join(when)
	} else {
		p.Answer = join(time.Time{})
	}
	p.bySightings = len(p.Holders) == 0
	if p.Match == ownership.None && len(later) > 0 && !applies(by) {
		if created := j.Facts.Sightings(in.Target.Ref, Created, when); len(created) > 0 && created[0].ByApply {
			p.Answer = join(created[0].Time)
		}
	}
	return p
}

// claimedLater gives the first later holding that takes over what a call made: the resource, or a part.
func (p place) claimedLater() (tenure.Holding, bool) {
	if len(p.later) == 0 || p.Match != ownership.None && p.Match != ownership.ByParent {
		return tenure.Holding{}, false
	}
	candidates := slices.Clone(p.neighbours)
	for _, h := range p.later {
		candidates = append(candidates, h.Candidate)
	}
	answer := ownership.Join(p.question, candidates)
	i := slices.IndexFunc(p.later, func(h tenure.Holding) bool { return slices.Equal(answer.Holders, []ownership.Candidate{h.Candidate}) })
	// A state lists a volume that was attached by hand under its instance, without anyone importing it.
	if i < 0 || answer.Match == p.Match || p.later[i].Made(p.question.Target.Ref) {
		return tenure.Holding{}, false
	}
	return p.later[i], true
}

// knownOnlyLater reports whether a claim comes from a state version that was written after the call.
func (p place) knownOnlyLater(c ownership.Candidate) bool {
	for _, t := range p.tenures {
		for _, s := range t.Spans {
			if s.Claim == c.Claim && c.Claim != nil {
				return !s.From.Before(p.question.Record.Time)
			}
		}
	}
	return false
}

// holders lists the instances that the call changed, or one empty candidate if it joined to none.
func (p place) holders() []ownership.Candidate {
	if len(p.Holders) == 0 {
		return []ownership.Candidate{{}}
	}
	return p.Holders
}

func (p place) resource(in edit.Input, holder ownership.Candidate) finding.Resource {
	t := in.Target
	if t.ID == "" {
		return finding.Resource{Account: in.Record.Account(), Region: in.Record.Region, Service: in.Call.Prefix}
	}
	r := finding.Resource{ID: t.ID, ARN: t.ARN, Account: t.Account, Region: t.Region, Service: t.Prefix, Type: t.Kind}
	if holder.Claim == nil {
		return r
	}
	r.State, r.Address = holder.State, holder.Address
	if whole := p.Whole.Claim; r.ARN == "" && whole != nil && t.Parent == nil && slices.Contains(whole.Names, t.Name) {
		r.ARN = whole.ARN
	}
	return r
}

// subject names the history that a change belongs in. A part shares its whole's, unless another
// state holds the whole: then each owner has a finding of their own.
func (p place) subject(in edit.Input, holder ownership.Candidate) finding.Subject {
	t := in.Target
	switch whole := p.Whole; {
	case t.ID == "":
		return finding.NewSubject(in.Call.Service+":"+in.Call.Name, in.Record.Account(), in.Record.Region)
	case holder.Claim == nil:
		return finding.NewSubject(t.Name, t.Prefix, t.Kind, t.Account, t.Region, t.Within)
	case holder.StandsAlone():
		return subjectOf(holder.Claim, t)
	case whole.Claim != nil && whole.State == holder.State:
		return subjectOf(whole.Claim, t)
	default:
		return finding.NewSubject(t.Name, holder.State, holder.Address)
	}
}

func subjectOf(whole *ownership.Claim, t target.Target) finding.Subject {
	name := t.Name
	if keys := whole.Keys(); len(keys) > 0 {
		name = keys[0].Name
	}
	return finding.NewSubject(name, whole.Type, whole.Account, whole.Region, cmp.Or(whole.ARN, whole.ID, whole.Address))
}

// traits gives a target's addresses, and its tags: from state, or else as the records show them.
func (j Judge) traits(in edit.Input, p place, holder ownership.Candidate) traits {
	switch {
	case in.Target.ID == "":
		return traits{}
	case holder.Claim == nil && in.Action == target.Create:
		return traits{tags: j.tagsOf(in.Target.Ref, in.Record.Time)}
	case holder.Claim == nil && j.Config.SelectsByTag():
		return traits{tags: j.tagsOf(in.Target.Ref, in.Record.Time.Add(-time.Millisecond))}
	case holder.Claim == nil:
		return traits{}
	}
	t := traits{address: holder.Address, tags: holder.Tags}
	if whole := p.Whole.Claim; whole != nil {
		t.whole = whole.Address
		if len(t.tags) == 0 {
			t.tags = whole.Tags
		}
	}
	return t
}

// owner finds a target's owner: its state's, then by tag, then by account, then the default.
func (j Judge) owner(in edit.Input, p place, holder ownership.Candidate, t traits) (string, config.Basis) {
	candidates := p.Rivals
	if holder.Claim != nil {
		candidates = []ownership.Candidate{holder}
	}
	if owner := j.commonOwner(candidates...); owner != "" {
		return cmp.Or(j.standingOwner(holder.State), owner), config.ByState
	}
	// The owner goes by the tags from after the call, which the traits of a new resource have already.
	if holder.Claim == nil && in.Target.ID != "" && in.Action != target.Create {
		t.tags = j.tagsOf(in.Target.Ref, in.Record.Time)
	}
	return j.Config.OwnerOf(t.tags, cmp.Or(in.Target.Account, in.Record.Account()))
}

// commonOwner gives the owner of the candidates' states, if they all have the same.
func (j Judge) commonOwner(candidates ...ownership.Candidate) string {
	var owner string
	for i, c := range candidates {
		state, _ := j.Facts.State(c.State)
		if i > 0 && state.Owner != owner {
			return ""
		}
		owner = state.Owner
	}
	return owner
}
