package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/rivo/uniseg"
)

// Unsafe reports whether a terminal would act on r instead of showing it: move the cursor, start
// an escape sequence, or reorder the text around it.
func Unsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Clean spells out the unsafe characters of s, as \n or \u202e, so that they are seen and do nothing.
func Clean(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if !strings.ContainsFunc(s, Unsafe) {
		return s
	}
	var clean strings.Builder
	for _, r := range s {
		if Unsafe(r) {
			clean.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

// Clip cleans s and cuts it to at most limit characters, the last of which is then an ellipsis.
func Clip(s string, limit int) string { return cut(Clean(s), limit) }

// OneLine is Clip for prose: an unsafe character becomes a space instead of being spelled out.
func OneLine(s string, limit int) string {
	return strings.Map(func(r rune) rune {
		if Unsafe(r) {
			return ' '
		}
		return r
	}, cut(s, limit))
}

func cut(s string, limit int) string {
	if runes := []rune(s); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return s
}

// Width is the number of columns that clean text takes.
func Width(s string) int { return uniseg.StringWidth(s) }

// Wrap cleans text and breaks it at spaces into lines of at most width columns. The first line
// starts with first and the others with rest. A word is never broken, so that an address or an ARN
// can still be copied and searched for: one that is too long has a line to itself.
func Wrap(text string, width int, first, rest string) []string {
	var lines []string
	line, used, empty := first, Width(first), true
	for _, word := range words(Clean(text)) {
		size := Width(word)
		if !empty && used+1+size > width {
			lines = append(lines, line)
			line, used, empty = rest, Width(rest), true
		}
		if !empty {
			line, used = line+" ", used+1
		}
		line, used, empty = line+word, used+size, false
	}
	return append(lines, line)
}

// words splits at spaces, except those within the ["key"] of a Terraform address.
func words(text string) []string {
	var found []string
	for start, i := 0, 0; i <= len(text); i++ {
		switch {
		case i == len(text) || text[i] == ' ':
			if i > start {
				found = append(found, text[start:i])
			}
			start = i + 1
		case strings.HasPrefix(text[i:], `["`):
			i += max(0, strings.Index(text[i:min(len(text), i+longestKey)], `"]`))
		}
	}
	return found
}

// longestKey bounds the search for the end of a key, so that stray brackets cost little.
const longestKey = 256

// Count writes a number with its noun: "1 file", "2,048 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%s %s", humanize.Comma(int64(n)), noun)
}

// Percent spells a share to a tenth of a percent. It never rounds to all or nothing.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share > 0.999 && share < 1:
		return ">99.9%"
	}
	return strconv.FormatFloat(math.Round(1000*share)/10, 'f', -1, 64) + "%"
}
