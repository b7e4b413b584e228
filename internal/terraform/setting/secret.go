package setting

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/driftledger/driftledger/internal/redact"
)

// OfString gives the value of the string at a path, or Unknown if it may be a secret or hold one.
func OfString(path, text string) Value {
	name, _, _ := splitKey(path)
	return kept(redact.Argument(name), text)
}

// OfEntry gives the value of a tag, or of an entry of another map.
func OfEntry(key, text string) Value {
	if text == "" {
		return Present
	}
	return kept(redact.Tags.Member(key), text)
}

// kept is Of for a text that may be kept in its place, and Unknown for any other.
func kept(place redact.Place, text string) Value {
	if !keeps(place, text) {
		return Unknown
	}
	return Of(text)
}

// keeps refuses prose that is too long to show, since its digest would be one of free text.
func keeps(place redact.Place, text string) bool {
	if _, policy := place.Document(text); !policy && utf8.RuneCountInString(text) > MaxText && strings.Contains(text, " ") {
		return false
	}
	return place.Keeps(text) && !redact.Hidden(text)
}

// ofFields gives the value of a part that has several fields, in a fixed order.
func ofFields(fields ...string) Value {
	if slices.ContainsFunc(fields, func(field string) bool { return !keeps(redact.Name, field) }) {
		return Unknown
	}
	return OfList(fields)
}
