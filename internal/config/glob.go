package config

import "github.com/driftledger/driftledger/internal/base/input"

// Globs are patterns in which * matches any characters, / included. No other character is special.
type Globs []string

// Match reports whether any pattern matches all of s.
func (g Globs) Match(s string) bool {
	for _, pattern := range g {
		if input.Match(pattern, s) {
			return true
		}
	}
	return false
}
