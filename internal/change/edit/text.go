package edit

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/catalog"
)

const (
	maxValue = 64  // characters of an Edit's Value or Old
	maxKey   = 200 // characters of a part's key
)

// note is an edit with its words: "opened" and "tcp/22 to 0.0.0.0/0".
type note struct {
	Edit
	verb, object string
	first        bool // worth the front of the summary
	leads        bool // Input.Leads picked it, so it comes ahead of those too
}

// summarise joins as many notes as fit on the line, and counts the rest. Consoles send whole forms,
// so values that state already holds are mentioned only if there is nothing else to say. It reorders the notes.
func summarise(notes []note) (line string, abridged bool) {
	notes = slices.DeleteFunc(notes, func(n note) bool { return n.object == "" && n.verb == "" })
	if slices.ContainsFunc(notes, func(n note) bool { return !n.AsInState() }) {
		notes = slices.DeleteFunc(notes, note.AsInState)
	}
	slices.SortStableFunc(notes, func(a, b note) int { return a.rank() - b.rank() })
	for i, n := range notes {
		next := strings.TrimSpace(n.verb + " " + n.object)
		switch {
		case i == 0:
		case n.verb == notes[i-1].verb:
			next = line + ", " + n.object
		default:
			next = line + "; " + next
		}
		room := MaxSummary - len(more(len(notes)-i-1))
		if i > 0 && utf8.RuneCountInString(next) > room {
			return line + more(len(notes)-i), true
		}
		line = clip(next, room)
	}
	return cmp.Or(line, "changed"), false
}

func (n note) rank() int {
	switch {
	case n.leads:
		return 0
	case n.first:
		return 1
	case n.Old != "":
		return 2
	}
	return 3
}

func more(n int) string {
	if n == 0 {
		return ""
	}
	return " and " + strconv.Itoa(n) + " more"
}

// clip makes text one printable line of at most limit characters.
func clip(s string, limit int) string {
	if len(s) <= limit && printableASCII(s) {
		return s
	}
	count := 0
	for i := range s {
		count++
		if count > limit {
			_, size := utf8.DecodeLastRuneInString(s[:i])
			s = s[:i-size] + "…"
			break
		}
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, s)
}

func printableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// part names one part of an attribute. A key that cannot be shown whole ends in its hash, to stay distinct.
func part(attribute, key string) string {
	if key == "" {
		return attribute
	}
	short := clip(key, maxKey)
	if short != key {
		sum := sha256.Sum256([]byte(key))
		short += "#" + hex.EncodeToString(sum[:8])
	}
	return attribute + "[" + short + "]"
}

// snake spells a name as Terraform would. CloudTrail lowers only the first letter of an API's name,
// so "dBInstanceClass" and "DBInstanceClass" both give "db_instance_class".
func snake(name string) string { return snakes.Get(name[:min(len(name), maxKey)], toSnake) }

// The same few names of calls and keys come in every record.
var snakes, squashed, lowered memo.Table[string]

func toSnake(name string) string {
	upper := func(i int) bool { return i < len(name) && 'A' <= name[i] && name[i] <= 'Z' }
	lower := func(i int) bool { return i < len(name) && 'a' <= name[i] && name[i] <= 'z' }
	var b strings.Builder
	b.Grow(len(name) + 6)
	for i := range len(name) {
		switch ch := name[i]; {
		case upper(i):
			afterWord := i > 1 && (lower(i-1) || '0' <= name[i-1] && name[i-1] <= '9')
			plural := lower(i+1) && name[i+1] == 's' && !lower(i+2) // the "Ns" of "targetGroupARNs"
			if afterWord || i > 1 && upper(i-1) && lower(i+1) && !plural {
				b.WriteByte('_')
			}
			b.WriteByte(ch + 'a' - 'A')
		case lower(i) || '0' <= ch && ch <= '9':
			b.WriteByte(ch)
		default:
			b.WriteByte('_')
		}
	}
	return b.String()
}

func prose(name string) string { return strings.ReplaceAll(name, "_", " ") }

// squash drops what two spellings of one name can differ in: case, separators and a plural.
func squash(name string) string { return squashed.Get(name, toSquashed) }

func toSquashed(name string) string {
	return strings.TrimSuffix(strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name), "s")
}

func lastSegment(s string) string { return s[strings.LastIndexAny(s, "/:")+1:] }

// brief shortens an ARN to its resource, which is what a person knows it by.
func brief(value string) string {
	if strings.HasPrefix(value, "arn:") && !strings.Contains(value, " ") {
		if fields := strings.SplitN(value, ":", 6); len(fields) == 6 {
			return fields[5]
		}
	}
	return value
}

// join puts spaces between the words that are not empty.
func join(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}

// list names the first few values, and counts the rest.
func list(values []string, limit int) string {
	shown := min(len(values), limit)
	return strings.Join(values[:shown], ", ") + more(len(values)-shown)
}

// transition words a setting's new value: "memory_size 128 → 1024".
func transition(name, old, value string) string {
	from, to := clip(brief(old), maxValue), clip(brief(value), maxValue)
	if old == "" || old == value {
		return name + " → " + to
	}
	return name + " " + from + " → " + to
}

// did is the call's verb in the past tense.
func (c *call) did() string {
	past, isVerb := catalog.PastTense(c.verb)
	switch {
	case c.verb == "":
		return "changed"
	case isVerb:
		return past
	case strings.HasSuffix(c.noun, "ed"):
		return c.verb // already a sentence: "PasswordUpdated"
	}
	return "called " + c.verb
}
