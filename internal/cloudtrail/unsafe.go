package cloudtrail

import (
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// asString views bytes as a string without copying them.
//
// The string and all its substrings change when the bytes do, as a window's do each time that it is filled.
// So whatever outlives the reading of one value must be copied: into a Record, into a table, or for Reader.Skip.
func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// asBytes is the reverse. The bytes must not be written to.
func asBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// View opens a record's request, response or details for reading. Unlike gjson.ParseBytes it makes no copy,
// which is sound because nothing writes to those once the record is made.
func View(part jsontext.Value) gjson.Result { return gjson.Parse(asString(part)) }
