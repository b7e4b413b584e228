package ownership

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// mention is one value in a record.
type mention struct {
	field string // its member's name, squashed
	// within leads to it, by the list elements that it is in.
	within []element
}

type element struct{ list, index int }

// together reports whether two values can be about one thing: they are not in different elements of a list.
func together(a, b *mention) bool {
	for i := range min(len(a.within), len(b.within)) {
		if a.within[i] != b.within[i] {
			return a.within[i].list != b.within[i].list
		}
	}
	return true
}

// mentions indexes one side of a record by value, in any spelling.
type mentions struct {
	byValue map[string][]*mention
	fields  map[string]bool // false for one that is only ever empty
	lists   int
}

func newMentions(raw []byte) *mentions {
	m := &mentions{byValue: map[string][]*mention{}, fields: map[string]bool{}}
	m.walk(cloudtrail.View(raw), "", nil)
	return m
}

func (m *mentions) walk(value gjson.Result, field string, within []element) {
	switch {
	case value.IsObject():
		value.ForEach(func(name, member gjson.Result) bool {
			m.walk(member, squashed.Get(name.Str, Squash), within)
			return true
		})
	case value.IsArray():
		m.lists++
		at := element{list: m.lists}
		value.ForEach(func(_, item gjson.Result) bool {
			at.index++
			m.walk(item, field, append(slices.Clip(within), at))
			return true
		})
	case value.Type != gjson.Null:
		m.fields[field] = m.fields[field] || value.String() != ""
		m.add(value.String(), &mention{field, within})
		if field == "functionname" {
			m.addFunction(value.String(), &mention{field, within})
		}
	}
}

// qualifier is the field and the attribute that name a Lambda function's alias or version.
const qualifier = "qualifier"

// addFunction reads "billing:live" as if the name and the qualifier had a field each.
func (m *mentions) addFunction(value string, at *mention) {
	name, alias := target.CutFunction(value)
	if name != short(value) {
		m.add(name, at)
	}
	if alias != "" {
		m.fields[qualifier] = true
		m.add(alias, &mention{qualifier, at.within})
	}
}

func (m *mentions) add(value string, at *mention) {
	if a, ok := catalog.ParseARN(value); ok {
		value = a.Text // REST services log an ARN in their path URL-encoded
	}
	whole, name := strings.ToLower(value), strings.ToLower(short(value))
	m.byValue[whole] = append(m.byValue[whole], at)
	if name != whole {
		m.byValue[name] = append(m.byValue[name], at)
	}
}

// find gives the places where any line of an identifier occurs.
func (m *mentions) find(identifier string) []*mention {
	var found []*mention
	for value := range strings.SplitSeq(identifier, "\n") {
		found = append(found, m.byValue[strings.ToLower(value)]...)
		if name := short(value); name != value {
			// Two ARNs with one name are two resources, so only a bare name stands for an ARN.
			for _, at := range m.byValue[strings.ToLower(name)] {
				if !isARN(value) || !strings.HasSuffix(at.field, "arn") {
					found = append(found, at)
				}
			}
		}
	}
	return found
}

// contradicts reports whether the record has a field named like an attribute, but never with its value.
func (m *mentions) contradicts(attribute, value string) bool {
	field := squashed.Get(attribute, Squash)
	return m.fields[field] && !slices.ContainsFunc(m.find(value), func(at *mention) bool { return at.field == field })
}

// maxSteps bounds the search of assign, which a record that repeats one value could make long.
const maxSteps = 10_000

// assign reports whether each identifier can have a place of its own, all of them together.
// So role "app" does not also stand for a policy "app", nor one rule's port for the next rule's.
func assign(places [][]*mention) bool {
	slices.SortFunc(places, func(a, b []*mention) int { return len(a) - len(b) })
	steps := 0
	var try func(taken []*mention) bool
	try = func(taken []*mention) bool {
		if len(taken) == len(places) {
			return true
		}
		for _, at := range places[len(taken)] {
			steps++
			if steps > maxSteps {
				return false
			}
			clash := slices.ContainsFunc(taken, func(other *mention) bool { return other == at || !together(other, at) })
			if !clash && try(append(taken, at)) {
				return true
			}
		}
		return false
	}
	return try(make([]*mention, 0, len(places)))
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// The same few names of calls and fields come in every record.
var (
	callWords memo.Table[[]string]
	squashed  memo.Table[string]
)

// words splits a name in snake, kebab or camel case into lower-case words: ModifyDBInstance has three.
func words(name string) []string {
	var found []string
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return !alphanumeric(r) }) {
		start := 0
		for i := 1; i < len(part); i++ {
			if isUpper(part[i]) && (!isUpper(part[i-1]) || i+1 < len(part) && !isUpper(part[i+1])) {
				found = append(found, strings.ToLower(part[start:i]))
				start = i
			}
		}
		found = append(found, strings.ToLower(part[start:]))
	}
	return found
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// Squash gives the form that a name has in every case style.
func Squash(name string) string {
	return strings.Map(func(r rune) rune {
		if !alphanumeric(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// ownWords are the words of a part's type that its wholes' types lack: "redrive" and "policy".
func ownWords(part string, wholes []string) []string {
	shared := words(strings.Join(wholes, "_"))
	return slices.DeleteFunc(words(part), func(word string) bool {
		return slices.Contains(shared, word) || word == "aws" || word == "configuration" || word == "config"
	})
}
