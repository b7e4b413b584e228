// Package fastjson is for the JSON that a scan reads or writes for every record. It is goccy/go-json, which does that in half
// the time of the JSON package that is used everywhere else, and gives the same bytes.
//
// It calls a type's MarshalText and MarshalJSON, but not its MarshalJSONTo or UnmarshalJSONFrom. Like real records, a value may
// repeat a name or hold invalid UTF-8.
package fastjson

import (
	"github.com/goccy/go-json/jsontext"
	"github.com/goccy/go-json/v2"
)

var options = json.JoinOptions(json.Deterministic(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Marshal gives equal bytes for equal values.
func Marshal[T any](value T) ([]byte, error) { return json.MarshalOf(value, options) }

// Canonical gives a value's canonical JSON (RFC 8785).
func Canonical[T any](value T) ([]byte, error) {
	text, err := Marshal(value)
	if err != nil {
		return nil, err
	}
	canonical := jsontext.Value(text)
	err = canonical.Canonicalize(options)
	return canonical, err
}

// Unmarshal checks that data is exactly one value, and reads it. The result shares no memory with data.
func Unmarshal[T any](data []byte, value *T) error { return json.UnmarshalOf(data, value, options) }
