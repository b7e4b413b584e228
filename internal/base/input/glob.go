package input

import "strings"

// Match reports whether a glob matches all of a text. A * matches any characters, / included. No other character
// is special, so unlike path.Match it takes the [0] of a Terraform address as written.
func Match(glob, text string) bool {
	literal, glob, starred := strings.Cut(glob, "*")
	if !starred {
		return text == literal
	}
	// With * as the only wildcard, the leftmost place for each literal is always a right one.
	text, found := strings.CutPrefix(text, literal)
	for found {
		literal, glob, starred = strings.Cut(glob, "*")
		if !starred {
			return strings.HasSuffix(text, literal)
		}
		_, text, found = strings.Cut(text, literal)
	}
	return false
}
