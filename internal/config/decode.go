package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// maxExpanded bounds the work that aliases can cause. Each value costs its length, plus valueCost.
const (
	maxExpanded = 16 << 20
	valueCost   = 16
)

var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// lines gives the line of each value by its path, such as "owners[2].accounts[0]".
type lines map[string]int

// decoder fills a Config from YAML nodes, by its yaml tags. Unlike the library's own, it takes a scalar as it
// was typed (account 012345670123 is no octal number), remembers lines, and goes on after a mistake.
type decoder struct {
	*anchors
	lines lines
	spent int
}

func decode(root ast.Node, wrong *mistakes) (*Config, lines) {
	c := &Config{}
	d := decoder{anchors: findAnchors(root, wrong), lines: lines{}}
	if root != nil {
		d.value(root, reflect.ValueOf(c).Elem(), "")
	}
	return c, d.lines
}

// afford reports whether decoding may go on to a node.
func (d *decoder) afford(node ast.Node) bool {
	if d.spent > maxExpanded || d.wrong.full() {
		return false
	}
	d.spent += valueCost + len(node.GetToken().Value)
	if d.spent > maxExpanded {
		d.wrong.add(lineOf(node.GetToken()), "aliases expand past the limit of %d MiB", maxExpanded>>20)
		return false
	}
	return true
}

func (d *decoder) value(written ast.Node, into reflect.Value, path string) {
	if written == nil {
		return
	}
	d.lines[path] = lineOf(written.GetToken())
	node := d.resolve(written)
	if !d.afford(cmp.Or(node, written)) || node == nil {
		return
	}
	if into.Type() == reflect.TypeFor[Value]() {
		into.SetString(string(d.appendJSON(nil, node, path, 0)))
		return
	}
	switch into.Kind() {
	case reflect.Struct:
		d.fields(node, into, path)
	case reflect.Map:
		d.mapping(node, into, path)
	case reflect.Slice:
		d.list(node, into, path)
	case reflect.Int:
		text, _ := scalar(node)
		n, err := strconv.Atoi(text)
		if err != nil {
			d.mismatch(node, path, "a whole number")
			return
		}
		into.SetInt(int64(n))
	case reflect.Bool:
		text, _ := scalar(node)
		yes, ok := booleans[strings.ToLower(text)]
		if !ok {
			d.mismatch(node, path, "true or false")
		}
		into.SetBool(yes)
	case reflect.String:
		text, ok := scalar(node)
		if !ok {
			d.mismatch(node, path, "one value")
		}
		into.SetString(text)
	default:
		d.wrong.add(d.lines[path], "%s cannot be set in a file", path)
	}
}

func (d *decoder) fields(node ast.Node, into reflect.Value, path string) {
	var keys []string
	var fields []reflect.Value
	for _, field := range reflect.VisibleFields(into.Type()) {
		if key := field.Tag.Get("yaml"); key != "-" && !field.Anonymous {
			keys, fields = append(keys, key), append(fields, into.FieldByIndex(field.Index))
		}
	}
	for _, e := range d.entries(node, path) {
		if i := slices.Index(keys, e.key); i >= 0 {
			d.value(e.value, fields[i], strings.TrimPrefix(path+"."+e.key, "."))
		} else {
			d.wrong.add(e.line, "unknown key %q; %s", e.key, Suggest(e.key, keys, "the keys here are "+strings.Join(keys, ", ")))
		}
	}
}

func (d *decoder) mapping(node ast.Node, into reflect.Value, path string) {
	for _, e := range d.entries(node, path) {
		if into.IsNil() {
			into.Set(reflect.MakeMap(into.Type()))
		}
		value := reflect.New(into.Type().Elem()).Elem()
		d.value(e.value, value, path+"."+e.key)
		into.SetMapIndex(reflect.ValueOf(e.key), value)
	}
}

// list takes one string for a list of one.
func (d *decoder) list(node ast.Node, into reflect.Value, path string) {
	items := []ast.Node{node}
	if sequence, ok := node.(*ast.SequenceNode); ok {
		items = sequence.Values
	} else if _, ok := scalar(node); !ok || into.Type().Elem().Kind() != reflect.String {
		d.mismatch(node, path, `a list, with "- " before each entry`)
		return
	}
	for _, item := range items {
		if item == nil || !d.afford(item) || d.resolve(item) == nil {
			continue
		}
		value := reflect.New(into.Type().Elem()).Elem()
		d.value(item, value, index(path, into.Len()))
		into.Set(reflect.Append(into, value))
	}
}

type entry struct {
	key   string
	line  int
	value ast.Node
}

// entries lists a mapping's own keys, then those that only << brings in.
func (d *decoder) entries(node ast.Node, path string) []entry {
	var all []entry
	seen := map[string]bool{}
	for pending := []ast.Node{node}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		mapping, ok := next.(*ast.MappingNode)
		if !ok {
			d.mismatch(next, path, "keys with values")
			continue
		}
		for _, pair := range mapping.Values {
			if !d.afford(pair.Key) {
				return nil
			}
			line := lineOf(pair.Key.GetToken())
			key, ok := scalar(d.resolve(pair.Key))
			switch {
			case pair.Key.IsMergeKey():
				pending = append(pending, d.merged(pair.Value)...)
			case !ok:
				d.wrong.add(line, "a key must be plain text")
			case !seen[key]:
				seen[key] = true
				all = append(all, entry{key, line, pair.Value})
			}
		}
	}
	return all
}

// merged lists the mappings that a << names, with the one that takes precedence last.
func (d *decoder) merged(node ast.Node) []ast.Node {
	written := []ast.Node{node}
	if sequence, ok := d.resolve(node).(*ast.SequenceNode); ok {
		written = sequence.Values
	}
	var mappings []ast.Node
	for _, item := range slices.Backward(written) {
		if item != nil && d.afford(item) && d.resolve(item) != nil {
			mappings = append(mappings, d.resolve(item))
		}
	}
	return mappings
}

func (d *decoder) mismatch(node ast.Node, path, want string) {
	got := "a list"
	if text, ok := scalar(node); ok {
		got = fmt.Sprintf("%.60q", text)
		if strings.HasSuffix(path, ".encryption") { // it may be a passphrase
			got = "one value"
		}
	} else if mapping, ok := node.(*ast.MappingNode); ok {
		got = "keys with values"
		if mapping.IsFlowStyle && want == "one value" {
			got += `; put a capture in quotes, as in "{team}"`
		}
	}
	d.wrong.add(d.lines[path], "%s takes %s, not %s", printable(cmp.Or(path, "the file")), want, got)
}

// scalar gives a single value as it was typed, whatever type YAML would make of it.
func scalar(node ast.Node) (string, bool) {
	if _, ok := node.(ast.ScalarNode); !ok {
		return "", false
	}
	return strings.TrimSpace(node.GetToken().Value), true
}

func index(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }
