package edit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// list reads a list of values, of blocks or of named settings.
func (f *flattener) list(name string, elements []gjson.Result, depth int) {
	base, op := delta(name)
	keys := make([]string, 0, len(elements))
	blocks, plainList := false, true
	for _, e := range elements {
		if key, value, ok := pair(e); ok && op == Set && depth < maxDepth {
			f.pair(name, key, value, get(e, "op").Str)
			plainList = false
			continue
		}
		key := identity(e)
		block := e.IsObject() && strings.Count(e.Raw, `":`) > 2
		if depth == 0 && op == Set && !block && f.isTarget(key) && !f.refersOut(name) { // the list of the call's targets
			f.selves = append(f.selves, squash(stem(strings.TrimSuffix(name, "_set"))))
			return
		}
		blocks, plainList = blocks || block, plainList && single(e)
		keys = append(keys, key)
	}
	switch {
	case op != Set || strings.HasSuffix(name, "updates") || strings.HasSuffix(name, "changes"):
		for _, key := range keys {
			f.fields = append(f.fields, field{name: part(base, key), op: op})
		}
	case blocks:
		f.fields = append(f.fields, field{name: name, elements: keys, gist: "(" + strconv.Itoa(len(keys)) + " in all)"})
	case len(keys) > 0 || len(elements) == 0:
		f.fields = append(f.fields, field{name: name, elements: keys, value: strings.Join(keys, ", "), blank: len(keys) == 0, plainList: plainList})
	}
}

// single reports whether a list's element is one plain value, with or without an object around it.
func single(r gjson.Result) bool {
	members := slices.DeleteFunc(open(r), func(m member) bool { return m.key == "tag" })
	return r.Type != gjson.JSON || len(members) == 1 && members[0].value.Type != gjson.JSON
}

// pair adds one named setting of a list. A patch that replaces an argument is read as that argument.
func (f *flattener) pair(list, key string, value gjson.Result, patch string) {
	name := part(list, key)
	if path, ok := strings.CutPrefix(key, "/"); ok && patch != "" {
		steps := strings.Split(path, "/")
		for i := range steps {
			steps[i] = snake(steps[i])
		}
		a, rest, found := f.argument(strings.Join(steps, "."))
		if found && rest == "" && plain(a) {
			name = strings.Join(steps, ".")
		} else if found {
			name = part(a.Name, path[strings.IndexByte(path, '/')+1:])
		}
	}
	if !value.Exists() || value.Type == gjson.JSON || opaque(snake(key)) || patch == "remove" {
		f.fields = append(f.fields, field{name: name})
		return
	}
	f.value(name, value, maxDepth)
}

// pair reads a list element that is one named setting: a parameter, an option or a patch.
func pair(r gjson.Result) (key string, value gjson.Result, ok bool) {
	o := open(r)
	name := o.get("key", "name", "parameterKey", "parameterName", "optionName", "path")
	if name.Type != gjson.String {
		return "", value, false
	}
	value = o.get("value", "parameterValue")
	ok = value.Exists() || o.get("parameterKey", "parameterName", "optionName", "op").Exists()
	return join(o.get("namespace").Str, name.Str), value, ok
}

// identity tells a list element from the others: by its identifiers and port, else by all that it holds.
func identity(r gjson.Result) string {
	if !r.IsObject() {
		return r.String()
	}
	if inner := get(r, "create", "update", "delete"); inner.IsObject() { // DynamoDB's updates
		r = inner
	}
	var own, ids, all []string
	r.ForEach(func(key, value gjson.Result) bool {
		name := snake(key.Str)
		switch {
		case name == "tag" || opaque(name) || value.String() == "":
		case name == "id" || name == "name" || name == "port" || name == "load_balancer_port":
			own = append(own, value.String())
		case identifier(name):
			ids = append(ids, value.String())
		default:
			all = append(all, value.String())
		}
		return true
	})
	for _, values := range [][]string{own, ids, all} {
		if len(values) > 0 {
			slices.Sort(values)
			return strings.Join(values, " ")
		}
	}
	return ""
}

// delta reads a name such as add_subnet_ids, values_to_remove or launch_permission.add.
func delta(name string) (base string, op Op) {
	for _, d := range [...]struct {
		prefix, suffix string
		op             Op
	}{
		{"add_", "", Add}, {"", "_to_add", Add}, {"", ".add", Add}, {"", "enable_log_types", Add},
		{"remove_", "", Remove}, {"", "_to_remove", Remove}, {"", ".remove", Remove}, {"", "disable_log_types", Remove},
	} {
		if strings.HasPrefix(name, d.prefix) && strings.HasSuffix(name, d.suffix) && len(name) > len(d.prefix)+len(d.suffix) {
			return strings.TrimSuffix(name[len(d.prefix):len(name)-len(d.suffix)], "."), d.op
		}
	}
	return name, Set
}
