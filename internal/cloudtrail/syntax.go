package cloudtrail

import (
	"math/bits"
	"strings"
)

// Every byte of a trail passes through this file, and most go no further. Its functions take the index at which
// something starts, and give the index after it. They accept exactly what a lenient jsontext.Decoder does,
// in a fraction of the time, and leave it to that decoder to say what is wrong with the rest: see explain.

const (
	// broken stands for the end of what is not JSON, or is cut short. It lies beyond any text,
	// so whatever is looked for there is broken too, and only the last of several steps needs a check.
	broken = 1 << 30

	// maxNesting is jsontext's limit. An envelope may nest deeper than the record in it.
	maxNesting = 10_000
)

// at is text[i], or zero beyond the end.
func at(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func skipSpace(text string, i int) int {
	for uint(i) < uint(len(text)) && text[i] <= ' ' && 1<<text[i]&uint64(1<<' '|1<<'\t'|1<<'\r'|1<<'\n') != 0 {
		i++
	}
	return i
}

// skipMark passes a punctuation mark and the space around it.
func skipMark(text string, i int, mark byte) int {
	if i = skipSpace(text, i); at(text, i) != mark {
		return broken
	}
	return skipSpace(text, i+1)
}

// isTight reports whether a mark has no space around it, as in all that CloudTrail writes.
// Unlike skipMark it is inlined, so the busiest loops ask it first.
func isTight(text string, i int, mark byte) bool {
	return uint(i) < uint(len(text)) && uint(i+1) < uint(len(text)) && text[i] == mark && text[i+1] > ' '
}

// skipValue passes a value that nests no deeper than levels.
func skipValue(text string, i, levels int) int {
	opener := at(text, i)
	if opener != '{' && opener != '[' {
		return skipScalar(text, i)
	}
	if levels == 0 {
		return broken
	}
	closer := closerOf(opener)
	if i = skipSpace(text, i+1); at(text, i) == closer {
		return i + 1
	}
	for {
		if opener == '{' {
			if i = skipString(text, i); isTight(text, i, ':') {
				i++
			} else {
				i = skipMark(text, i, ':')
			}
		}
		if at(text, i) == '"' { // as most are
			i = skipString(text, i)
		} else {
			i = skipValue(text, i, levels-1)
		}
		if isTight(text, i, ',') {
			i++
		} else if i = skipSpace(text, i); at(text, i) == closer {
			return i + 1
		} else if i = skipMark(text, i, ','); i == broken {
			return broken
		}
	}
}

func closerOf(opener byte) byte { return opener + '}' - '{' } // as far as ']' is from '['

func skipScalar(text string, i int) int {
	var word string
	switch at(text, i) {
	case '"':
		return skipString(text, i)
	case 't':
		word = "true"
	case 'f':
		word = "false"
	case 'n':
		word = "null"
	default:
		return skipNumber(text, i)
	}
	if !strings.HasPrefix(text[i:], word) {
		return broken
	}
	return i + len(word)
}

func skipString(text string, i int) int {
	end, _ := scanString(text, i)
	return end
}

// scanString is skipString that also reports whether the string has an escape.
func scanString(text string, i int) (end int, escaped bool) {
	if at(text, i) != '"' {
		return broken, false
	}
	for i++; ; {
		for ; i >= 0 && i < len(text)-7; i += 8 { // so bounded, the eight bytes are one unchecked load
			word := uint64(text[i]) | uint64(text[i+1])<<8 | uint64(text[i+2])<<16 | uint64(text[i+3])<<24 |
				uint64(text[i+4])<<32 | uint64(text[i+5])<<40 | uint64(text[i+6])<<48 | uint64(text[i+7])<<56
			if found := suspects(word); found != 0 {
				i += bits.TrailingZeros64(found) >> 3
				break
			}
		}
		switch c := at(text, i); {
		case c == '"':
			return i + 1, escaped
		case c == '\\':
			i, escaped = skipEscape(text, i), true
		case c < ' ':
			return broken, escaped
		default:
			i++
		}
	}
}

// suspects looks at eight bytes at once. It sets the top bit of each quote, backslash and control character,
// and of no other ASCII byte before the first of them.
//
// Subtracting n from an ASCII byte sets its top bit only if the byte is below n.
// Flipping bit 1 moves the quote to just above the control characters, so that one subtraction finds both.
func suspects(word uint64) uint64 {
	const each = 0x0101010101010101
	quoteOrControl := (word ^ 2*each) - (' '+1)*each
	backslash := (word ^ '\\'*each) - each
	return (quoteOrControl | backslash) & (0x80 * each)
}

func skipEscape(text string, i int) int {
	switch at(text, i+1) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i + len(`\n`)
	case 'u':
		if end := i + len(`\u0000`); end <= len(text) && strings.Trim(text[i+2:end], "0123456789abcdefABCDEF") == "" {
			return end
		}
	}
	return broken
}

func skipNumber(text string, i int) int {
	if at(text, i) == '-' {
		i++
	}
	if at(text, i) == '0' {
		i++
	} else {
		i = skipDigits(text, i)
	}
	if at(text, i) == '.' {
		i = skipDigits(text, i+1)
	}
	if c := at(text, i); c == 'e' || c == 'E' {
		if i++; at(text, i) == '+' || at(text, i) == '-' {
			i++
		}
		i = skipDigits(text, i)
	}
	return i
}

// skipDigits needs at least one.
func skipDigits(text string, i int) int {
	start := i
	for '0' <= at(text, i) && at(text, i) <= '9' {
		i++
	}
	if i == start {
		return broken
	}
	return i
}
