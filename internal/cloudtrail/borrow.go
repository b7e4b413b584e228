package cloudtrail

import (
	"hash/maphash"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// borrow views bytes as a string without copying them. This is the package's only use of unsafe.
//
// The string and all its substrings change when the bytes do, as a window's do each time that it is filled.
// So whatever outlives the reading of one value must be copied: into a Record, into a table, or for Reader.Skip.
func borrow(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// View opens a record's request, response or details for reading. Unlike gjson.ParseBytes it makes no copy,
// which is sound because nothing writes to those once the record is made.
func View(part jsontext.Value) gjson.Result { return gjson.Parse(borrow(part)) }

// recent remembers what a function gave for the latest texts. Trails repeat the same few names, callers and agents without end.
// Unlike a memo.Table it takes no lock and stays small: a text replaces any other in its slot.
type recent[T any] [512]struct {
	text   string
	result T
}

var recentSeed = maphash.MakeSeed()

// of is compute(text), where compute is always the same function. The text may be borrowed: compute gets a copy.
func (r *recent[T]) of(text string, compute func(string) T) T {
	const longest = 1 << 10
	if text == "" || len(text) > longest {
		return compute(strings.Clone(text))
	}
	slot := &r[maphash.String(recentSeed, text)%uint64(len(r))]
	if slot.text != text {
		slot.text = strings.Clone(text)
		slot.result = compute(slot.text)
	}
	return slot.result
}

// interner copies borrowed texts, and shares one copy among those that repeat.
type interner struct{ copies recent[string] }

func (in *interner) intern(text string) string {
	return in.copies.of(text, func(own string) string { return own })
}
