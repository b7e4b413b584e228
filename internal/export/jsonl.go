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
	if bytes.ContainsFunc(line, text.Unsafe) {
		var escaped []byte
		for _, r := range string(line) {
			if text.Unsafe(r) {
				escaped = fmt.Appendf(escaped, `\u%04x`, r)
			} else {
				escaped = utf8.AppendRune(escaped, r)
			}
		}
		line = escaped
	}
	_, err = w.Write(append(line, '\n'))
	return err
}
