//go:build !lambda.norpc

package fastjson

import (
	"github.com/goccy/go-json/jsontext"
	"github.com/goccy/go-json/v2"
)

const quicker = true

var options = json.JoinOptions(json.Deterministic(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func marshal[T any](value T) ([]byte, error) { return json.MarshalOf(value, options) }

func unmarshal[T any](data []byte, value *T) error { return json.UnmarshalOf(data, value, options) }

func canonicalize(text jsontext.Value) ([]byte, error) {
	err := text.Canonicalize(options)
	return text, err
}
