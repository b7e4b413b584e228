package setting

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxKey is the length, in characters, of the longest key that a path shows whole.
const maxKey = 200

// Key gives the path of one part of an attribute: "tags[team]". With no key it is the attribute's.
// A key that cannot be shown whole ends in its hash, to stay distinct.
func Key(attribute, key string) string {
	if key == "" {
		return attribute
	}
	short := shown(key)
	if short != key {
		sum := sha256.Sum256([]byte(key))
		short += "#" + hex.EncodeToString(sum[:8])
	}
	return attribute + "[" + short + "]"
}

// shown makes a key one printable line of at most maxKey characters.
func shown(key string) string {
	if utf8.RuneCountInString(key) > maxKey {
		key = string([]rune(key)[:maxKey-1]) + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, key)
}

// Under reports whether a setting is the one at a path, or lies inside it.
func Under(setting, path string) bool {
	return len(setting) >= len(path) && setting[:len(path)] == path &&
		(len(setting) == len(path) || setting[len(path)] == '.' || setting[len(path)] == '[')
}

// Shared reports whether a path names a part that is the same thing on its whole and on every instance
// that holds a part of that whole. Tags are not shared: a rule's tags are not its group's.
func Shared(path string) bool {
	name, key, keyed := splitKey(path)
	return keyed && (sharedAttributes[name] || name == "rule" && strings.HasPrefix(key, "sgr-"))
}

// splitKey gives "tags" and "team" for "tags[team]".
func splitKey(path string) (name, key string, keyed bool) {
	name, key, keyed = strings.Cut(path, "[")
	return name, key[:max(0, strings.LastIndexByte(key, ']'))], keyed
}

// Attribute gives the top-level attribute that a path lies in: "tags" for "tags[team]".
func Attribute(path string) string {
	if i := strings.IndexAny(path, ".["); i >= 0 {
		return path[:i]
	}
	return path
}

// spaced joins the words of a key, leaving out empty ones.
func spaced(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + " " + second
}
