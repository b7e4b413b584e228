package store

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
	"unicode/utf8"
)

const longestKeyPart = 160

var keyEscaper = strings.NewReplacer("%", "%25", "#", "%23", "\x00", "%00")

// Join builds a partition or sort key. Parts may be users' text of any length: none can pass for
// two, and a long one is replaced by its start and its hash.
func Join(parts ...string) string {
	key := make([]byte, 0, 128)
	for i, part := range parts {
		if i > 0 {
			key = append(key, '#')
		}
		escaped := part
		if strings.IndexByte(part, '%') >= 0 || strings.IndexByte(part, '#') >= 0 || strings.IndexByte(part, 0) >= 0 {
			escaped = keyEscaper.Replace(part)
		}
		if len(escaped) <= longestKeyPart {
			key = append(key, escaped...)
			continue
		}
		sum := sha256.Sum256([]byte(part))
		key = hex.AppendEncode(append(append(key, escaped[:longestKeyPart/2]...), '~'), sum[:12])
	}
	if utf8.Valid(key) {
		return string(key)
	}
	return strings.ToValidUTF8(string(key), "")
}

// Stamp writes a time so that byte order is time order.
func Stamp(t time.Time) string { return t.UTC().Format("20060102T150405.000") }

// StartOf gives what Join makes of every part that begins with some text, however long that part is.
func StartOf(text string) string {
	escaped := keyEscaper.Replace(text)
	return strings.ToValidUTF8(escaped[:min(len(escaped), longestKeyPart/2)], "")
}
