package code

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// repetition is one instance of a resource or a module call.
type repetition struct {
	key     string // as an address spells it
	name    string // its key in for_each
	symbols *hcl.EvalContext
}

// expansion is the instances of a resource or a module call. It is nil if they cannot be told.
type expansion struct {
	instances       []repetition
	counted, mapped bool
}

func define(outer *hcl.EvalContext, name string, attributes map[string]cty.Value) *hcl.EvalContext {
	inner := outer.NewChild()
	inner.Variables = map[string]cty.Value{name: cty.ObjectVal(attributes)}
	return inner
}

func (s *scope) expand(address string, b body) *expansion {
	if e, ok := s.expansions[address]; ok {
		return e
	}
	s.expansions[address] = nil // ends a cycle
	var e *expansion
	switch count, forEach := b.arguments["count"], b.arguments["for_each"]; {
	case count != nil:
		e = s.run.byCount(s.evaluate(count, nil))
	case forEach != nil:
		e = s.run.byKey(s.evaluate(forEach, nil))
	case s.run.admit(1):
		e = &expansion{instances: []repetition{{}}}
	}
	s.expansions[address] = e
	return e
}

// admit reports whether there may be that many more instances.
func (b *budget) admit(instances int) bool {
	if instances < 0 || instances > b.instances {
		return false
	}
	b.instances -= instances
	return true
}

func (r *run) byCount(count cty.Value) *expansion {
	n, ok := wholeNumber(count)
	if !ok || !r.admit(n) {
		return nil
	}
	e := &expansion{counted: true}
	for i := range int64(n) {
		index := cty.NumberIntVal(i)
		e.instances = append(e.instances, repetition{key: spellKey(index), symbols: define(nil, "count", map[string]cty.Value{"index": index})})
	}
	return e
}

// byKey refuses sensitive keys, as Terraform does: they would show in addresses.
func (r *run) byKey(forEach cty.Value) *expansion {
	if forEach.IsMarked() || !present(forEach) || !keyed(forEach.Type()) && !forEach.Type().IsSetType() || !r.admit(forEach.LengthInt()) {
		return nil
	}
	e := &expansion{mapped: true}
	for key, value := range forEach.Elements() {
		if !present(key) || key.Type() != cty.String {
			return nil
		}
		e.instances = append(e.instances, repetition{spellKey(key), key.AsString(), define(nil, "each", map[string]cty.Value{"key": key, "value": value})})
	}
	return e
}

// gather puts a value for each instance in the form that a reference to the block has.
func (e *expansion) gather(value func(repetition) cty.Value) cty.Value {
	switch {
	case e == nil:
		return unknown
	case e.counted:
		values := make([]cty.Value, len(e.instances))
		for i, instance := range e.instances {
			values[i] = value(instance)
		}
		return cty.TupleVal(values)
	case e.mapped:
		values := make(map[string]cty.Value, len(e.instances))
		for _, instance := range e.instances {
			values[instance.name] = value(instance)
		}
		return cty.ObjectVal(values)
	}
	return value(e.instances[0])
}

// argument is setting, with a budget of its own.
func (s *scope) argument(b body, name string, symbols *hcl.EvalContext) cty.Value {
	return s.run.apart(func() cty.Value { return s.setting(b, name, symbols) })
}

// setting gives the value of an argument, or the list of the blocks of a name. It is null if there is neither.
func (s *scope) setting(b body, name string, symbols *hcl.EvalContext) cty.Value {
	if expr := b.arguments[name]; expr != nil {
		return s.evaluate(expr, symbols)
	}
	var objects []cty.Value
	for _, inner := range b.blocks[name] {
		if !inner.dynamic {
			objects = append(objects, s.object(inner.body, symbols))
			continue
		}
		more, known := s.dynamic(name, inner.body, symbols)
		if !known {
			return unknown
		}
		objects = append(objects, more...)
	}
	if len(objects) == 0 {
		return null
	}
	return cty.TupleVal(objects)
}

func (s *scope) object(b body, symbols *hcl.EvalContext) cty.Value {
	names := b.names()
	if !s.run.spend(blockWork + len(names)) {
		return unknown
	}
	attributes := make(map[string]cty.Value, len(names))
	for _, name := range names {
		attributes[name] = s.setting(b, name, symbols)
	}
	return cty.ObjectVal(attributes)
}

// dynamic gives the blocks that a dynamic block stands for, if they can be told.
func (s *scope) dynamic(iterator string, b body, symbols *hcl.EvalContext) ([]cty.Value, bool) {
	forEach, marks := s.evaluate(b.arguments["for_each"], symbols).Unmark()
	content := b.blocks["content"]
	if !present(forEach) || !forEach.CanIterateElements() || !forEach.Length().IsKnown() || len(content) != 1 {
		return nil, false
	}
	if named := written(b.arguments["iterator"]); named != "" {
		iterator = named
	}
	var objects []cty.Value
	for key, value := range forEach.Elements() {
		object := s.object(content[0].body, define(symbols, iterator, map[string]cty.Value{"key": key, "value": value}))
		if !object.IsKnown() {
			return nil, false
		}
		objects = append(objects, object.WithMarks(marks))
	}
	return objects, true
}
