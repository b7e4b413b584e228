package target

import (
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// words splits camelCase, kebab-case and snake_case into lower-case singular words.
// CloudTrail lower-cases only a key's first letter, so "dBInstance" is "db", "instance".
func words(name string) []string {
	if len(name) > 1 && upper(name[1]) {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	found := make([]string, 0, 4)
	start := 0
	for i := 0; i <= len(name); i++ {
		separator := i == len(name) || strings.IndexByte("-_ .", name[i]) >= 0
		if !separator && !startsWord(name, i) {
			continue
		}
		if i > start {
			found = append(found, singular(strings.ToLower(name[start:i])))
		}
		start = i
		if separator {
			start++
		}
	}
	return found
}

func startsWord(name string, i int) bool {
	if i == 0 || !upper(name[i]) {
		return false
	}
	// The last capital of an acronym starts the next word, unless all that follows is a plural's s.
	return !upper(name[i-1]) || i+1 < len(name) && name[i+1] >= 'a' && name[i+1:] != "s"
}

// singular need not give English, only the same answer for both numbers.
func singular(word string) string {
	switch {
	case strings.HasSuffix(word, "ies"):
		return word[:len(word)-3] + "y"
	case strings.HasSuffix(word, "sses"), strings.HasSuffix(word, "xes"), strings.HasSuffix(word, "iases"):
		return word[:len(word)-2]
	case strings.HasSuffix(word, "ss"), strings.HasSuffix(word, "ias"), len(word) < 3:
		return word
	}
	return strings.TrimSuffix(word, "s")
}

// fold makes the spellings of one noun equal: "security-group", "SecurityGroups", "securitygroup".
func fold(name string) string { return join(words(name)) }

var folds memo.Table[string]

// folded is fold for a name that recurs.
func folded(name string) string { return folds.Get(name, fold) }

func join(words []string) string { return strings.Join(words, "") }

var prepositions = []string{"For", "From", "In", "Into", "Of", "On", "To", "With"}

// objects cuts a noun at its first preposition: "DBInstanceFromDBSnapshot" is about a DBInstance.
func objects(noun string) (direct, indirect string) {
	for _, suffix := range []string{"V2", "Batch"} {
		noun = strings.TrimSuffix(noun, suffix)
	}
	for i := 1; i < len(noun); i++ {
		for _, p := range prepositions {
			if rest, ok := strings.CutPrefix(noun[i:], p); ok && rest != "" && upper(rest[0]) {
				return noun[:i], rest
			}
		}
	}
	return noun, ""
}

// label is what the last word of a key says its value is.
type label uint8

const (
	unlabelled label = iota
	labelARN
	labelID
	labelName
	labelEither // an identifier or a URL
)

var labels = map[string]label{"arn": labelARN, "id": labelID, "uuid": labelID, "name": labelName, "identifier": labelEither, "url": labelEither}

// parseKey splits "resourceARNList" into the stem "resource" and its label.
func parseKey(key string) (stem string, l label) {
	if key == "username" {
		key = "userName"
	}
	w := words(key)
	if n := len(w); n > 2 && w[n-2] == "with" && w[n-1] == "path" {
		w = w[:n-2]
	}
	if n := len(w); n > 1 && (w[n-1] == "list" || w[n-1] == "set") && labels[w[n-2]] != unlabelled {
		w = w[:n-1]
	}
	if n := len(w); n > 0 && labels[w[n-1]] != unlabelled {
		return join(w[:n-1]), labels[w[n-1]]
	}
	return join(w), unlabelled
}
