// Package input reads what people and other programs hand to driftledger: text in its usual encodings and
// within limits, times, globs, and the members of JSON objects.
package input

import (
	"errors"
	"io"
	"math"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Unlimited is the limit for a stream whose reader bounds its own memory.
const Unlimited = math.MaxInt64

// ErrTooLarge means that an input has more bytes than its limit. The caller says which limit that is.
var ErrTooLarge = errors.New("the input is too large")

// Text gives an input as UTF-8. A byte-order mark selects UTF-8 or UTF-16, and is dropped; without one the
// bytes pass unchanged. Reading fails with ErrTooLarge once the input has given more than limit bytes.
func Text(in io.Reader, limit int64) io.Reader {
	return transform.NewReader(Bounded(in, limit), unicode.BOMOverride(transform.Nop))
}

// ReadText reads all of Text.
func ReadText(in io.Reader, limit int64) ([]byte, error) { return io.ReadAll(Text(in, limit)) }

// Bounded gives an input's bytes as they are, and fails with ErrTooLarge once there are more than limit.
// With io.LimitReader, an input over the limit would only seem to end.
func Bounded(in io.Reader, limit int64) io.Reader { return &bounded{in: in, left: limit} }

type bounded struct {
	in   io.Reader
	left int64
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.in.Read(p)
	b.left -= int64(n)
	if b.left < 0 {
		return 0, ErrTooLarge
	}
	return n, err
}
