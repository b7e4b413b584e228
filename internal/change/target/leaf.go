package target

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/redact"
)

// side is the part of a record that a leaf is in.
type side string

const (
	request  side = "requestParameters"
	response side = "responseElements"
	details  side = "serviceEventDetails"
	listed   side = "resources"
	envelope side = "recipientAccountId"
)

// leaf is a value that could name a resource. Logged shapes differ from the API's, so a leaf is
// judged by its key and its depth, never by its path.
type leaf struct {
	side  side
	path  string // without list indexes, so the items of a list share it
	key   string
	stem  string // the key, folded and without its label: "securitygroup"
	label label
	role  role   // of its key, or else of the nearest that holds it
	under string // the folded key of the object that holds it
	depth int    // wrappers do not count
	value string
	arn   *catalog.ARN
}

// shortName is ShortName of the value.
func (l *leaf) shortName() string {
	if l.arn != nil {
		return shorten(l.arn.Name)
	}
	return shorten(l.value)
}

func (l *leaf) kind() *catalog.Kind {
	if l.arn == nil {
		return nil
	}
	return l.arn.Kind
}

const (
	maxDepth = 4    // no resource is named deeper
	maxPath  = 512  // bytes; it also bounds nested wrappers
	maxValue = 2048 // the longest ARN
)

// flatten appends a record's leaves, and reports whether it may list the failures of a batch.
func flatten(leaves []leaf, r *cloudtrail.Record) (all []leaf, refusals bool) {
	f := flattener{leaves: leaves}
	f.paths.Grow(256)
	f.walk(leaf{side: request, depth: -1}, cloudtrail.View(r.Request))
	f.walk(leaf{side: response, depth: -1}, cloudtrail.View(r.Response))
	f.walk(leaf{side: details, depth: -1}, cloudtrail.View(r.ServiceDetails))
	for _, resource := range r.Resources {
		f.add(leaf{side: listed}, resource.ARN)
	}
	return f.leaves, f.refusals
}

type flattener struct {
	leaves   []leaf
	paths    strings.Builder // every path is a slice of it
	refusals bool            // some key may list the failures of a batch
}

// walk adds the leaves in a value, which sits at the given place.
func (f *flattener) walk(at leaf, value gjson.Result) {
	switch {
	case value.Type == gjson.String:
		f.add(at, value.Str)
	case value.Type == gjson.Number && at.label == labelID:
		f.add(at, value.Raw)
	case value.IsArray():
		value.ForEach(func(_, item gjson.Result) bool {
			if !item.IsArray() {
				f.walk(at, item)
			}
			return true
		})
	case value.IsObject() && at.depth < maxDepth && len(at.path) < maxPath:
		inTags := slices.Contains(tagHolders, at.stem)
		value.ForEach(func(name, member gjson.Result) bool {
			if member.Type == gjson.True || member.Type == gjson.False || member.Type == gjson.Null {
				return true
			}
			k := keys.Get(name.Str, readKey)
			f.refusals = f.refusals || k.refusals
			failures := k.refusals && at.side == response && at.depth < 0
			if inTags && k.namesTagged || !inTags && !k.noise && !failures {
				f.walk(f.child(at, k, member), member)
			}
			return true
		})
	}
}

// child is the place of a member of the object at l.
func (f *flattener) child(l leaf, k *key, member gjson.Result) leaf {
	start := f.paths.Len()
	f.paths.WriteString(l.path)
	f.paths.WriteByte('.')
	f.paths.WriteString(k.name)
	l.path = f.paths.String()[start:]
	// EC2 logs each id of a list as {"tag": 1, "content": "vpce-…"}.
	if wrapper(k.name, member) || k.name == "content" && l.label != unlabelled {
		return l
	}
	l.under, l.key, l.stem, l.label = l.stem, k.name, k.stem, k.label
	l.role = cmp.Or(k.role, l.role)
	l.depth++
	return l
}

func wrapper(key string, value gjson.Result) bool {
	if key == "items" || key == "item" || (key == "content" || key == "member") && value.Type == gjson.JSON {
		return true
	}
	return value.IsObject() && slices.ContainsFunc([]string{"Request", "Response", "Input", "Result"}, func(suffix string) bool {
		return strings.HasSuffix(key, suffix)
	})
}

var (
	// noise are keys whose values, however they look, are never the resource.
	noise = []string{"requestid", "callerreference", "host", "xmlns", "responsemetadata", "sdkresponsemetadata", "sdkhttpmetadata", "variables"}
	// tagHolders have keys and values that users choose.
	tagHolders = []string{"tag", "taglist", "tagset", "tagspecificationset", "tagspecification", "tagging", "addtag"}
)

// key is what a member's name tells, wherever it is.
type key struct {
	name, stem  string
	label       label
	role        role
	noise       bool
	refusals    bool
	namesTagged bool // Auto Scaling names the resource in each tag
}

var keys memo.Table[*key]

func readKey(name string) *key {
	folded := strings.ToLower(name)
	k := &key{
		name:        name,
		role:        roleOf(name),
		noise:       slices.Contains(noise, folded) || strings.HasSuffix(folded, "token"),
		refusals:    effect.Refusals(name),
		namesTagged: folded == "resourceid" || folded == "resourcetype",
	}
	k.stem, k.label = parseKey(name)
	return k
}

func (f *flattener) add(l leaf, value string) {
	if len(value) > maxValue || masked(value) {
		return
	}
	l.value = value
	if arn, ok := catalog.ParseARN(value); ok {
		l.arn = new(arn)
	}
	f.leaves = append(f.leaves, l)
}

// masked reports whether a value is a placeholder or a document.
func masked(value string) bool {
	return value == "" || only(value, func(c byte) bool { return c == '*' || c == '-' || c == ' ' }) || value[0] == '{' || redact.Hidden(value)
}

// refused gives the keys and values in the part of a batch call's response that lists its failures.
func (s *search) refused() map[string]bool {
	if !s.refusals {
		return nil
	}
	found := map[string]bool{}
	var collect func(value gjson.Result, inside bool, depth int)
	collect = func(value gjson.Result, inside bool, depth int) {
		if value.Type != gjson.JSON || depth > maxDepth {
			found[value.Str] = found[value.Str] || inside
			return
		}
		value.ForEach(func(key, member gjson.Result) bool {
			if inside {
				found[key.Str] = true
			}
			if refusals := inside || effect.Refusals(key.Str); refusals || wrapper(key.Str, member) {
				collect(member, refusals, depth+1)
			}
			return true
		})
	}
	collect(cloudtrail.View(s.record.Response), false, 0)
	return found
}
