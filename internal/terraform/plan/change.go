package plan

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// change is an element of resource_changes or resource_drift, reduced as it is read to what holds no secret.
type change struct {
	Address, PreviousAddress, Mode, Type, Deposed string
	Actions                                       []string
	// Imported means that an import block brings the resource into the state.
	Imported bool
	// ID and ARN are those from before.
	ID, ARN string
	// Before and After are nil where there is no such object.
	Before, After setting.Values
	// Altered lists, in order, the top-level arguments that differ from before to after. Unknown lists those
	// that are not known until the apply, and Replacing those that force a replacement.
	Altered, Unknown, Replacing []string
	// Members lists, for each argument that an update alters, the paths of what differs inside it.
	Members map[string][]string
}

func (c *change) does(action string) bool { return slices.Contains(c.Actions, action) }

func (c *change) isAWS() bool { return terraform.IsAWS(c.Type) }

func (c *change) block() string { return terraform.Block(c.Address) }

func (c *change) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var raw struct {
		Address         string `json:"address"`
		PreviousAddress string `json:"previous_address"`
		Mode            string `json:"mode"`
		Deposed         string `json:"deposed"`
		Change          struct {
			Actions         []string       `json:"actions"`
			Before          jsontext.Value `json:"before"`
			After           jsontext.Value `json:"after"`
			Unknown         jsontext.Value `json:"after_unknown"`
			BeforeSensitive jsontext.Value `json:"before_sensitive"`
			AfterSensitive  jsontext.Value `json:"after_sensitive"`
			ReplacePaths    jsontext.Value `json:"replace_paths"`
			Importing       *struct{}      `json:"importing"`
		} `json:"change"`
	}
	if err := json.UnmarshalDecode(dec, &raw); err != nil {
		return err
	}
	if raw.Mode != "managed" && raw.Mode != "data" { // passing over it would make the plan look cleaner than it is
		return errors.New("a resource's mode is neither managed nor data")
	}
	*c = change{Address: raw.Address, PreviousAddress: raw.PreviousAddress, Mode: raw.Mode, Deposed: raw.Deposed, Actions: raw.Change.Actions}
	c.Imported = raw.Change.Importing != nil
	if names := strings.Split(c.block(), "."); len(names) > 1 {
		c.Type = names[len(names)-2]
	}
	before, after := gjson.ParseBytes(raw.Change.Before), gjson.ParseBytes(raw.Change.After)
	c.reduce(before, after, slices.Concat(marked(raw.Change.BeforeSensitive), marked(raw.Change.AfterSensitive)), marked(raw.Change.Unknown))
	if c.does("update") {
		c.Members = map[string][]string{}
		for _, argument := range c.Altered {
			if argument != "tags" { // which are compared one by one, with tags_all
				c.Members[argument] = differing("", before.Get(argument), after.Get(argument))
			}
		}
	}
	for _, path := range gjson.ParseBytes(raw.Change.ReplacePaths).Array() {
		c.Replacing = append(c.Replacing, strings.Clone(path.Get("0").Str))
	}
	return nil
}

// reduce takes what is no secret from the values before and after, given the dotted paths that are sensitive or not yet known.
func (c *change) reduce(before, after gjson.Result, sensitive, unknown []string) {
	c.ID, c.ARN = strings.Clone(before.Get("id").Str), strings.Clone(before.Get("arn").Str)
	if slices.Contains(sensitive, "id") || slices.Contains(sensitive, "") {
		c.ID = ""
	}
	c.Before, c.After = c.read(before, sensitive), c.read(after, slices.Concat(sensitive, unknown))
	c.Altered = c.altered(before, after)
	for _, path := range unknown {
		c.Unknown = append(c.Unknown, argumentOf(path))
	}
}

func (c *change) read(object gjson.Result, hidden []string) setting.Values {
	switch {
	case !object.IsObject():
		return nil
	case !c.isAWS():
		return setting.Values{}
	case terraform.IsCloudControl(c.Type): // the catalog has none of its arguments
		return setting.Values{"": setting.Unknown}
	}
	return setting.Read(setting.Source{Type: c.Type, JSON: object.Raw, Hidden: hidden})
}

// altered compares secrets too, though only their names come of it.
func (c *change) altered(before, after gjson.Result) []string {
	was, is := fingerprints(before), fingerprints(after)
	var names []string
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is)) {
		argument := argumentOf(name)
		if _, ok := catalog.TerraformArgument(c.Type, argument); ok && was[name] != is[name] && !c.same(argument) {
			names = append(names, strings.Clone(argument))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// differing lists where two values differ. It looks inside maps and single blocks, since the elements of
// a longer list cannot be paired. Keys are quoted, so one path is a prefix of another only if it holds it.
func differing(path string, a, b gjson.Result) []string {
	switch {
	case a.Raw == b.Raw:
		return nil
	case a.IsArray() && b.IsArray() && len(a.Array()) == 1 && len(b.Array()) == 1:
		return differing(path, a.Array()[0], b.Array()[0])
	case !a.IsObject() || !b.IsObject():
		return []string{path}
	}
	was, is := a.Map(), b.Map()
	either := maps.Clone(was)
	maps.Copy(either, is)
	var paths []string
	for key := range either {
		paths = append(paths, differing(path+strconv.Quote(key), was[key], is[key])...)
	}
	return paths
}

// same reports whether an argument has one value before and after, however that is spelt.
func (c *change) same(argument string) bool {
	return c.Before != nil && c.After != nil && setting.Same(c.Type, argument, c.Before.Get(c.Type, argument), c.After.Get(c.Type, argument))
}

// argumentOf gives the top-level argument of a dotted path.
func argumentOf(path string) string {
	if name := setting.Attribute(path); name != "tags_all" {
		return name
	}
	return "tags"
}

// fingerprints stands for each member of an object. Null and empty ones are left out, since a refresh
// turns one into another when nothing has changed.
func fingerprints(object gjson.Result) map[string][sha256.Size]byte {
	all := map[string][sha256.Size]byte{}
	for name, member := range object.ForEach {
		value := jsontext.Value(member.Raw)
		if err := value.Format(jsontext.ReorderRawObjects(true), jsontext.AllowInvalidUTF8(true)); err != nil {
			value = jsontext.Value(member.Raw)
		}
		if !slices.ContainsFunc([]string{"null", `""`, "[]", "{}"}, func(empty string) bool { return bytes.Equal(value, []byte(empty)) }) {
			all[name.Str] = sha256.Sum256(value)
		}
	}
	return all
}

// marked lists the paths that hold a true in a copy of a value's shape, dotted and without list indexes.
func marked(shape jsontext.Value) []string {
	var (
		paths []string
		walk  func(path string, value gjson.Result)
	)
	walk = func(path string, value gjson.Result) {
		switch {
		case value.Type == gjson.True:
			paths = append(paths, path)
		case value.IsArray():
			for _, element := range value.ForEach {
				walk(path, element)
			}
		case value.IsObject():
			for name, member := range value.ForEach {
				walk(terraform.Join(path, name.Str), member)
			}
		}
	}
	walk("", gjson.ParseBytes(shape))
	return paths
}
