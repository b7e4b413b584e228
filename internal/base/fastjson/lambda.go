//go:build lambda.norpc

package fastjson

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const quicker = false

var options = json.JoinOptions(json.Deterministic(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func marshal[T any](value T) ([]byte, error) { return json.Marshal(value, options) }

func unmarshal[T any](data []byte, value *T) error { return json.Unmarshal(data, value, options) }

func canonicalize(text jsontext.Value) ([]byte, error) {
	err := text.Canonicalize(options)
	return text, err
}
