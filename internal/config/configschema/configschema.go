// Package configschema derives the JSON Schema of driftledger.yaml from the types that read it.
package configschema

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/driftledger/driftledger/internal/config"
)

// JSON gives the schema, in the draft that editors know best. It fails if a key has no doc tag.
func JSON() ([]byte, error) {
	root, err := of(reflect.TypeFor[config.Config]())
	if err != nil {
		return nil, err
	}
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "driftledger configuration"
	text, err := json.Marshal(root, jsontext.WithIndent("  "))
	if err != nil {
		return nil, fmt.Errorf("write the schema: %w", err)
	}
	return append(text, '\n'), nil
}

// of follows the reader: any value may be left empty, text may look like a number, and one string is a list of one.
func of(t reflect.Type) (*jsonschema.Schema, error) {
	if t == reflect.TypeFor[config.Level]() {
		var words []string
		for _, level := range config.Levels {
			words = append(words, string(level))
		}
		return oneOf(words), nil
	}
	if t == reflect.TypeFor[config.Value]() {
		return &jsonschema.Schema{}, nil
	}
	switch t.Kind() {
	case reflect.Struct:
		return object(t)
	case reflect.Map:
		value, err := of(t.Elem())
		return &jsonschema.Schema{Types: []string{"object", "null"}, AdditionalProperties: value}, err
	case reflect.Slice:
		item, err := of(t.Elem())
		list := &jsonschema.Schema{Types: []string{"array", "null"}, Items: item}
		if t.Elem().Kind() == reflect.String {
			list.Types = append(list.Types, "string", "number")
		}
		return list, err
	case reflect.String:
		return &jsonschema.Schema{Types: []string{"string", "number", "boolean", "null"}}, nil
	case reflect.Int:
		return &jsonschema.Schema{Types: []string{"integer", "null"}}, nil
	case reflect.Bool:
		return &jsonschema.Schema{Types: []string{"boolean", "null"}}, nil
	default:
		return nil, fmt.Errorf("no schema for the type %s", t)
	}
}

func object(t reflect.Type) (*jsonschema.Schema, error) {
	s := &jsonschema.Schema{
		Types: []string{"object", "null"}, Properties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, field := range reflect.VisibleFields(t) {
		key, required := field.Tag.Get("yaml"), field.Tag.Get("required")
		if required == "true" {
			required = key
		}
		if required != "" {
			s.Required = append(s.Required, required)
		}
		if key == "-" || field.Anonymous {
			continue
		}
		value, err := of(field.Type)
		if err != nil {
			return nil, err
		}
		if words := field.Tag.Get("enum"); words != "" {
			value = oneOf(strings.Split(words, ","))
		}
		value.Description = field.Tag.Get("doc")
		if value.Description == "" {
			return nil, fmt.Errorf("%s.%s has no doc tag to describe it", t, field.Name)
		}
		s.Properties[key], s.PropertyOrder = value, append(s.PropertyOrder, key)
	}
	return s, nil
}

// oneOf offers the words for completion, and accepts them in any letter case.
func oneOf(words []string) *jsonschema.Schema {
	var offered []any
	var patterns []string
	for _, word := range words {
		var pattern strings.Builder
		for _, letter := range word {
			pattern.WriteString("[" + string(letter) + strings.ToUpper(string(letter)) + "]")
		}
		offered, patterns = append(offered, word), append(patterns, pattern.String())
	}
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{
		{Enum: offered}, {Type: "string", Pattern: "^(" + strings.Join(patterns, "|") + ")$"},
	}}
}
