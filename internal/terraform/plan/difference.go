package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Difference is a setting whose value in AWS is not the one that the code, or else the state, has.
type Difference struct {
	Setting string `json:"setting"`
	// Wanted is what an apply would leave, if it alters the setting, and otherwise the state's value. Either value is Unknown if it is secret.
	Wanted  setting.Value `json:"wanted,omitempty"`
	Current setting.Value `json:"current,omitempty"`
	// Undone means that an apply would alter it. InState means that the state has the current value too.
	Undone  bool `json:"undone,omitzero"`
	InState bool `json:"in_state,omitzero"`
}

// side is one of an instance's three values, as settings and as the provider gave it.
type side struct {
	values setting.Values
	json   gjson.Result
	// blind lists the dotted paths of which it says nothing.
	blind []string
}

func (s side) says(path string) bool {
	return !slices.ContainsFunc(s.blind, func(blind string) bool { return setting.Under(path, blind) })
}

// get gives the value of a setting that one of the sides lists. A part that this side does not hold is Absent.
func (s side) get(typ, path string) setting.Value {
	if _, held := s.values.Holder(typ, path); !held && s.says(setting.Attribute(path)) {
		return setting.Absent
	}
	return s.values.Get(typ, path)
}

// comparison holds the live value of an instance against another side.
type comparison struct {
	typ         string
	live, other side
	// sensitive lists the dotted paths of secrets. The sides' settings lack those, but their JSON has them.
	sensitive []string
}

// differences lists those in some arguments.
func (c comparison) differences(arguments []string) []Difference {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(c.live.values)), maps.Keys(c.other.values))
	slices.Sort(paths)
	paths = slices.Compact(paths)
	var all []Difference
	for _, argument := range arguments {
		if argument == "id" || argument == "timeouts" || argument == "tags_all" || !c.other.says(argument) {
			continue
		}
		leaves, before := c.differingLeaves(argument), len(all)
		for _, path := range paths {
			if setting.Attribute(path) == argument && c.other.says(path) {
				all = append(all, c.at(path, leaves)...)
			}
		}
		if len(all) == before && len(leaves) > 0 && !c.sameAsWhole(argument) { // it is secret, or newer than the catalog
			all = append(all, Difference{Setting: argument})
		}
	}
	return distinct(all)
}

// distinct sorts differences, and keeps the first of each setting.
func distinct(all []Difference) []Difference {
	slices.SortStableFunc(all, func(a, b Difference) int { return cmp.Compare(a.Setting, b.Setting) })
	return slices.CompactFunc(all, func(a, b Difference) bool { return a.Setting == b.Setting })
}

// sameAsWhole reports whether the two sides only spell an argument in different ways.
func (c comparison) sameAsWhole(argument string) bool {
	return c.live.values.Get(c.typ, argument).Equals(c.other.values.Get(c.typ, argument))
}

var dotted = strings.NewReplacer("[", ".", "]", "")

// at gives the differences at one setting, given the leaves that differ in its argument.
func (c comparison) at(path string, leaves []Difference) []Difference {
	wanted, current := c.other.get(c.typ, path), c.live.get(c.typ, path)
	inside := slices.DeleteFunc(slices.Clone(leaves), func(leaf Difference) bool { return !setting.Under(leaf.Setting, dotted.Replace(path)) })
	partlyKnown := slices.ContainsFunc(c.other.blind, func(blind string) bool { return setting.Under(blind, path) })
	switch {
	case current.IsDigest() && partlyKnown && slices.ContainsFunc(inside, Difference.hasText):
		return inside // a digest shows that the blocks hold no secret
	case !wanted.Comparable() || !current.Comparable():
		if len(inside) > 0 {
			return []Difference{{Setting: path}}
		}
		return nil
	case setting.Same(c.typ, path, wanted, current):
		return nil
	case len(inside) == 0 && !strings.HasSuffix(path, "]"): // a zero in the place of a null
		return nil
	case (wanted.IsDigest() || current.IsDigest()) && slices.ContainsFunc(inside, Difference.hasText):
		return inside // a list, or several blocks: their digests would tell a person nothing
	}
	return []Difference{{Setting: path, Wanted: wanted, Current: current}}
}

func (d Difference) hasText() bool {
	_, wanted := d.Wanted.Text()
	_, current := d.Current.Text()
	return wanted || current
}

// differingLeaves compares the plain values inside an argument. Blocks are not told apart, so each
// difference has the values that only one side has at a path.
func (c comparison) differingLeaves(argument string) []Difference {
	source := argument
	if argument == "tags" && c.live.json.Get("tags_all").IsObject() && c.other.says("tags_all") {
		source = "tags_all" // which has the provider's default tags too
	}
	current, wanted := leaves{}, leaves{}
	current.add(argument, c.live.json.Get(source))
	wanted.add(argument, c.other.json.Get(source))
	var found []Difference
	for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(current)), maps.Keys(wanted)) {
		added, removed := without(current[path], wanted[path]), without(wanted[path], current[path])
		switch {
		case len(added)+len(removed) == 0, !c.other.says(path):
		case slices.ContainsFunc(c.sensitive, func(secret string) bool { return secret == "" || setting.Under(path, secret) }):
			found = append(found, Difference{Setting: path})
		default:
			found = append(found, Difference{Setting: path, Wanted: joined(path, removed), Current: joined(path, added)})
		}
	}
	return distinct(found)
}

// leaves holds plain values by their dotted paths. It may hold secrets.
type leaves map[string][]setting.Value

// add leaves out zeros, since the provider has them and nulls in each other's place.
func (l leaves) add(path string, value gjson.Result) {
	switch {
	case value.IsObject():
		for name, member := range value.ForEach {
			l.add(path+"."+name.Str, member)
		}
	case value.IsArray():
		for _, element := range value.ForEach {
			if element.IsObject() { // an empty block can mean much, as "allow {}" does
				l[path] = append(l[path], setting.Present)
			}
			l.add(path, element)
		}
	case value.Type == gjson.True, value.Num != 0, value.Str != "":
		l[path] = append(l[path], setting.Of(value.String()))
	}
}

// without gives the values that one list has more often than another.
func without(values, others []setting.Value) []setting.Value {
	counts := map[setting.Value]int{}
	for _, other := range others {
		counts[other]++
	}
	return slices.DeleteFunc(slices.Clone(values), func(v setting.Value) bool {
		counts[v]--
		return counts[v] >= 0
	})
}

// joined gives one value for several at a path, through the redactor.
func joined(path string, values []setting.Value) setting.Value {
	if slices.Contains(values, setting.Present) {
		return setting.Present
	}
	texts := make([]string, len(values))
	for i, value := range values {
		text, short := value.Text()
		if !short || setting.OfString(path, text) == setting.Unknown {
			return setting.Unknown
		}
		texts[i] = text
	}
	return setting.Of(strings.Join(texts, ","))
}
