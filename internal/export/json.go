package export

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/base/text"
)

// WriteJSONLine writes a value as one line of JSON. Characters that a terminal would act on are
// written as \u escapes, which leaves the value as it was.
func WriteJSONLine[T any](w io.Writer, value T) error {
	line, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	_, err = escaping{w}.Write(append(line, '\n'))
	return err
}

// WriteJSON is WriteJSONLine for a document that people read too. It is indented, and never held in memory whole.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := jsontext.NewEncoder(escaping{w}, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return json.MarshalEncode(encoder, value, json.Deterministic(true))
}

// escaping passes JSON on with its unsafe characters escaped. Each write must hold whole characters, as an encoder's do.
type escaping struct{ w io.Writer }

func (e escaping) Write(encoded []byte) (int, error) {
	if !bytes.ContainsFunc(encoded, needsEscape) {
		return e.w.Write(encoded)
	}
	var escaped []byte
	for _, r := range string(encoded) {
		if needsEscape(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	if _, err := e.w.Write(escaped); err != nil {
		return 0, err
	}
	return len(encoded), nil
}

// needsEscape passes over newlines: those within strings are escaped already, and the rest are layout.
func needsEscape(r rune) bool { return r != '\n' && text.Unsafe(r) }
