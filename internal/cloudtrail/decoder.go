package cloudtrail

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// decoder reads JSON that is already in memory, and gives its values as substrings of that text.
type decoder struct {
	jsontext.Decoder
	text   string
	buffer bytes.Buffer // jsontext reads a bytes.Buffer in place, and any other reader through a copy
}

// lenient forgives what real records hold: repeated names and invalid UTF-8.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// start begins a text, which the decoder never writes to.
func (d *decoder) start(text string) {
	d.text, d.buffer = text, *bytes.NewBuffer(asBytes(text))
	d.Reset(&d.buffer, lenient...)
}

func (d *decoder) offset() int { return int(d.InputOffset()) }

// raw reads the next name or value, as it is spelled.
func (d *decoder) raw() (string, error) {
	value, err := d.ReadValue()
	return d.text[d.offset()-len(value) : d.offset()], err
}

// firstValue checks the value with which a text starts, and gives the index after it.
func (d *decoder) firstValue(text string) (end int, err error) {
	d.start(text)
	_, err = d.ReadValue()
	return d.offset(), err
}

// explain says why a text does not start with a whole value, and how many of its bytes are sound.
// It avoids jsontext's own words, which quote the input and so could leak a secret.
func explain(text string) (reached int, cause error) {
	_, err := new(decoder).firstValue(text)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return len(text), errCutShort
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		reached = int(syntax.ByteOffset)
	}
	return reached, fmt.Errorf("%w, %d bytes into the value", errSyntax, reached)
}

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
