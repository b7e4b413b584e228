// Package fastjson is for the JSON that is read or written for every record.
//
// The CLI does that with goccy/go-json, which takes half the time of the JSON package that is used everywhere else, and gives the
// same bytes. But it first spends about 10 ms compiling its encoders, which would double a Lambda function's start. So the
// functions, which are built with the tag lambda.norpc, keep to the usual package.
//
// goccy/go-json calls a type's MarshalText and MarshalJSON, but not the usual package's MarshalJSONTo or UnmarshalJSONFrom: a stored type must
// not have those. Like a real record, a value may repeat a name or hold invalid UTF-8.
package fastjson

// Quicker reports whether this build has goccy/go-json. A path that gains only by that is not worth taking without it.
const Quicker = quicker

// Marshal gives equal bytes for equal values.
func Marshal[T any](value T) ([]byte, error) { return marshal(value) }

// Canonical gives a value's canonical JSON (RFC 8785).
func Canonical[T any](value T) ([]byte, error) {
	text, err := marshal(value)
	if err != nil {
		return nil, err
	}
	return canonicalize(text)
}

// Unmarshal checks that data is exactly one value, and reads it. The result shares no memory with data.
func Unmarshal[T any](data []byte, value *T) error { return unmarshal(data, value) }
