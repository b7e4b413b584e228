package ownership

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/target"
)

// parts finds the instances that hold a part or a setting that the call changed.
func (j *joiner) parts(candidates []Candidate, subject []fit) []fit {
	if len(subject) > 0 && (j.Action != target.Update || j.Target.Parent != nil && subject[0].rank.caller) {
		return nil
	}
	var fits []fit
	for _, c := range candidates {
		if len(c.Wholes) == 0 || !j.calls(c.Type) && !j.alters(c.Type) || slices.ContainsFunc(subject, func(f fit) bool { return f.Claim == c.Claim }) {
			continue
		}
		whole, ok := j.wholeOf(c.Claim)
		if !ok || !c.isWithin(whole.Within) {
			continue
		}
		if f, ok := j.scope(c, whole); ok && j.holds(&f, whole) && (f.apart || j.calls(c.Type)) {
			fits = append(fits, f)
		}
	}
	// One call can change parts of several types, but one that identifiers single out beats a setting.
	if slices.ContainsFunc(fits, func(f fit) bool { return f.apart }) {
		fits = slices.DeleteFunc(fits, func(f fit) bool { return !f.apart })
	}
	fits = j.withoutSiblings(best(fits))
	if len(fits) > 1 && !fits[0].apart && !slices.ContainsFunc(fits, func(f fit) bool { return f.State != fits[0].State }) {
		return nil // nothing tells them apart, so the whole is the most that can be said
	}
	return fits
}

// wholeOf gives whichever of the target and its parent a claim is a part of, as the claim spells it.
func (j *joiner) wholeOf(c *Claim) (target.Ref, bool) {
	names := c.wholeNames()
	whole := j.Target.Ref
	name, ok := spelling(names, whole)
	if !ok && j.Target.Parent != nil {
		whole = *j.Target.Parent
		name, ok = spelling(names, whole)
	}
	whole.Name = name
	return whole, ok
}

// holds reports whether the call is about this part of the whole, and completes its rank.
func (j *joiner) holds(f *fit, whole target.Ref) bool {
	s := shapeOf(f.Type)
	if f.Type == recordSetType {
		set, ok := j.recordSet()
		id := f.Identifiers["set_identifier"]
		f.apart = true
		return ok && set == f.recordSet() && (id == "" || len(j.request().find(id)) > 0)
	}
	for _, name := range f.Names {
		if target.Generated(name) && name != whole.Name && j.mentionsID(name) {
			f.apart, f.rank.id = true, true
			return true
		}
	}
	if slices.ContainsFunc(s.optional, func(a string) bool { return f.Identifiers[a] != "" && j.request().contradicts(a, f.Identifiers[a]) }) {
		return false
	}
	if slices.Contains(s.keys, qualifier) && f.Identifiers[qualifier] == "" && j.request().fields[qualifier] {
		return false // it is on the function itself, and the call is on an alias or a version
	}
	marks := j.marks(f.Claim, s, whole)
	f.apart = len(marks) > 0
	if f.apart {
		return j.hasAll(f.Claim, marks, whole)
	}
	if s.link && target.Generated(f.ID) && short(f.ID) != whole.Name || slices.ContainsFunc(f.Names, target.Generated) {
		return false // it has an id of its own, which the record would show
	}
	var named bool
	f.rank.words, named = j.names(s)
	return named
}

// mentionsID looks in the reply too, since that is where a new part's id is.
func (j *joiner) mentionsID(id string) bool {
	return len(j.request().find(id)) > 0 || len(j.response().find(id)) > 0
}

// mark is an identifier that a call about a part must have.
type mark struct{ attribute, value string }

// marks lists what tells a part from the others of its whole.
func (j *joiner) marks(c *Claim, s *shape, whole target.Ref) []mark {
	var marks []mark
	wholeSeen := false
	for _, attribute := range slices.Sorted(maps.Keys(c.Identifiers)) {
		value := c.Identifiers[attribute]
		isWhole := slices.Contains(c.Wholes, attribute)
		switch {
		case isWhole && !wholeSeen && slices.ContainsFunc(strings.Split(value, "\n"), func(v string) bool { return short(v) == whole.Name }):
			wholeSeen = true
		case !s.unkeyed && !slices.Contains(s.keys, attribute) && len(j.request().fields) == 1: // DisassociateWebACL gives only one end
		case isWhole && c.Type == "aws_iam_policy_attachment": // a call names one of its lists
		case slices.Contains(s.optional, attribute), implied(value) && attribute != "name":
		case strings.HasSuffix(attribute, "_port") && (value == "0" || value == "-1"): // any port
		case strings.HasSuffix(attribute, "protocol") && value == "all":
			marks = append(marks, mark{attribute, "-1"})
		default:
			marks = append(marks, mark{attribute, value})
		}
	}
	if slices.Contains(s.keys, "id") && !s.unkeyed {
		marks = append(marks, mark{"id", c.ID})
	}
	return marks
}

// hasAll reports whether the record has every mark, each in a place other than the whole's.
func (j *joiner) hasAll(c *Claim, marks []mark, whole target.Ref) bool {
	var places [][]*mention
	if at := j.request().find(whole.Name); len(at) > 0 {
		places = append(places, at)
	}
	for _, m := range marks {
		at := j.request().find(m.value)
		switch {
		case !vague(m.attribute) && j.request().contradicts(m.attribute, m.value):
			return false
		case len(at) > 0:
			places = append(places, at)
		case m.attribute == "type" && j.wordsInCall([]string{m.value}) > 0: // a rule's direction
		case generatedAttribute(m.attribute) && len(j.response().find(m.value)) > 0:
		case slices.Contains(c.Wholes, m.attribute) && inARN(j.Target.ARN, short(m.value)):
		default:
			return false
		}
	}
	return assign(places)
}

// vague reports whether a field named like this attribute could be about anything else in the record.
func vague(attribute string) bool {
	return attribute == "id" || attribute == "name" || attribute == "type"
}

// generatedAttribute reports whether AWS may choose an attribute's value, so that only the reply has it.
func generatedAttribute(attribute string) bool {
	return attribute == "id" || attribute == "arn" || strings.HasSuffix(attribute, "_id")
}

// names reports whether the call is about a setting of this type, and by how many words of its name.
// Where the whole's own type makes the call too, the call or a field of it must name the setting:
// SetQueueAttributes is about aws_sqs_queue_policy only if it sets Policy.
func (j *joiner) names(s *shape) (int, bool) {
	wholes, own := s.wholeTypes(), s.ownWords()
	if n := j.wordsInCall(own); n > 0 {
		return 2*n - min(1, len(own)-n), true
	}
	field := strings.Join(own, "")
	if _, set := j.request().fields[field]; set || j.request().fields[field+"document"] || field != "" && len(j.request().find(field)) > 0 {
		return 2 * len(own), true
	}
	return 0, !slices.ContainsFunc(wholes, j.calls) && len(wholes) > 0 || len(j.Call.TerraformTypes) == 1
}

func (j *joiner) wordsInCall(want []string) int {
	have, n := callWords.Get(j.Call.Name, words), 0
	for _, word := range want {
		if slices.Contains(have, word) || slices.Contains(have, word+"s") {
			n++
		}
	}
	return n
}

// aboutPartOf reports whether the call is one by which Terraform creates or deletes parts of a type.
func (j *joiner) aboutPartOf(typ string) bool {
	if j.Action != target.Update || j.wordsInCall([]string{"tag"}) > 0 { // any type may tag what it creates
		return false
	}
	typ = shapeOf(typ).name
	for _, caller := range j.Call.TerraformTypes {
		s := shapeOf(caller.Type)
		if !caller.Create && !caller.Delete || caller.Type == typ || !slices.Contains(s.wholeTypes(), typ) {
			continue
		}
		if len(s.keys) > 1 && !caller.Update {
			return true
		}
		if _, named := j.names(s); named {
			return true
		}
	}
	return false
}
