// Package setting gives one spelling to the settings of a resource and to their values, so that what
// a call, a state, a plan and the code say of a setting can be compared.
package setting

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Value is the normal form of what a setting holds. It never holds a secret, nor the digest of one.
type Value string

// The values that have no text. Any other starts with one of the marks below.
const (
	Unknown Value = ""
	Absent  Value = "-" // the setting is empty, or the part does not exist
	Present Value = "+" // the part exists, and its name says all that there is to it
)

const (
	textMark   = "="
	digestMark = "#"
	opaqueMark = "?"
)

// MaxText is the length, in characters, of the longest value that is kept as text.
const MaxText = 64

// Of gives the value of a string, a number or a boolean. A JSON document is compared by its meaning.
func Of(text string) Value {
	if text == "" {
		return Absent
	}
	if document, ok := parseDocument(text); ok {
		return ofDocument(document)
	}
	if utf8.RuneCountInString(text) > MaxText || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return digest(text)
	}
	return Value(textMark + text)
}

// OfList gives the value of a list of strings whose order matters.
func OfList(elements []string) Value {
	if len(elements) == 0 {
		return Absent
	}
	quoted := make([]string, len(elements))
	for i, element := range elements {
		quoted[i] = strconv.Quote(element)
	}
	return digest(strings.Join(quoted, ","))
}

// OfSet gives the value of a set of strings.
func OfSet(elements []string) Value {
	return OfList(slices.Compact(slices.Sorted(slices.Values(elements))))
}

// Opaque stands for a value that cannot be shown, such as the secret that one call wrote.
// It equals only the value of the same source.
func Opaque(source string) Value { return Value(opaqueMark + source) }

func digest(normal string) Value {
	sum := sha256.Sum256([]byte(normal))
	return Value(digestMark + hex.EncodeToString(sum[:12]))
}

// Text gives a short value as it was written. Any other has none.
func (v Value) Text() (string, bool) {
	if text, ok := strings.CutPrefix(string(v), textMark); ok {
		return text, true
	}
	return "", false
}

// IsDigest reports whether the value stands for one that is too long to keep.
func (v Value) IsDigest() bool { return strings.HasPrefix(string(v), digestMark) }

// Comparable reports whether the value can be told from another one.
func (v Value) Comparable() bool { return v != Unknown && !strings.HasPrefix(string(v), opaqueMark) }

// Equals reports whether two values are both known, and the same.
func (v Value) Equals(other Value) bool { return v != Unknown && v == other }

// Differs reports whether two values are known not to be the same.
func (v Value) Differs(other Value) bool { return v.Comparable() && other.Comparable() && v != other }
