// Package packed keeps several short texts in one string. A million small slices or maps take several
// times the memory of the text that they hold, and these take little more than it.
package packed

import (
	"encoding/binary"
	"iter"
)

// List is a list of texts, each after its length. What is read from a List shares its memory.
type List string

// Of packs some texts.
func Of(texts ...string) List {
	list := make([]byte, 0, 256)
	for _, text := range texts {
		list = append(binary.AppendUvarint(list, uint64(len(text))), text...)
	}
	return List(list)
}

// Next takes the first text off the list, which must not be empty.
func (l *List) Next() string {
	start := (*l)[:min(len(*l), binary.MaxVarintLen64)]
	length, from := binary.Uvarint([]byte(start))
	end := from + int(length)
	text := string((*l)[from:end])
	*l = (*l)[end:]
	return text
}

// All gives the texts in order.
func (l List) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := l; rest != ""; {
			if !yield(rest.Next()) {
				return
			}
		}
	}
}

// Map is a map of texts. The zero value stands for a nil map, which is not the same as an empty one.
type Map string

// present begins every Map that is not nil.
const present = "+"

// MapOf packs a map.
func MapOf(m map[string]string) Map {
	if m == nil {
		return ""
	}
	pairs := make([]string, 0, 2*len(m))
	for key, value := range m {
		pairs = append(pairs, key, value)
	}
	return Map(present + Of(pairs...))
}

// Empty reports whether the map has no keys.
func (m Map) Empty() bool { return len(m) <= len(present) }

// Unpack gives a map like the one that was packed.
func (m Map) Unpack() map[string]string {
	if m == "" {
		return nil
	}
	unpacked := map[string]string{}
	for pairs := List(m[len(present):]); pairs != ""; {
		key := pairs.Next()
		unpacked[key] = pairs.Next()
	}
	return unpacked
}
