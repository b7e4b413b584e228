package cloudtrail

import (
	"hash/maphash"
	"strings"
)

// repeats is what a scanner remembers of earlier records, to be quicker over the next.
type repeats struct {
	callers callers
	calls   recent[string] // sources and names, unquoted
}

// callers holds recent values of userIdentity that proved sound. That is nearly half of a record's
// bytes, and the same in all of a session's. An object ends itself, so a text that starts with one of these needs no check.
type callers [256][]byte

// skip is skipValue for a record's userIdentity.
func (c *callers) skip(text string, i int) int {
	const (
		telling = 128 // bytes, which reach the session's name
		longest = 2 << 10
	)
	rest := text[i:]
	known := &c[maphash.String(recentSeed, rest[:min(len(rest), telling)])%uint64(len(c))]
	if len(*known) > 0 && strings.HasPrefix(rest, borrow(*known)) {
		return i + len(*known)
	}
	end := skipValue(text, i, MaxDepth-1)
	if end-i <= longest && text[i] == '{' {
		*known = append((*known)[:0], text[i:end]...)
	}
	return end
}
