package redact

import (
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// Place is what the names around a value allow to be kept of it, and of everything inside it.
type Place uint8

// The places.
const (
	Plain     Place = iota // a word, or a few plain ones
	Name                   // an id, a name or a checksum, which may look random
	Prose                  // a short description
	Endpoint               // as Plain, but the path of a URL may be its key
	Policy                 // a JSON document of rules, or else as Plain
	Statement              // the inside of a policy, whose members' names are not field names
	Tags                   // keys and values that users choose
	Headers                // the names of HTTP headers stay, and their values go
	Text                   // a script, a command or a body: only an object that describes one stays
	Guarded                // a secret, or an object that holds one: only identifiers stay
	Settings               // an environment or parameters, as a map or as a list of pairs: only names stay
	Sealed                 // no value stays
)

// Keeps reports whether a string or a number may be kept here.
func (p Place) Keeps(text string) bool {
	switch {
	case text == "":
		return true
	case p == Text, p == Settings, p == Sealed, strings.Contains(text, Placeholder):
		return false
	case p == Guarded:
		return pointsAtSecret(text) && !secretShaped(text)
	case p == Statement:
		return !secretShaped(text)
	}
	if document, ok := p.Document(text); ok {
		return Plain.keepsAll(document, maxDepth)
	}
	switch {
	case freeText(text), secretShaped(text):
		return false
	case p == Name:
		return true
	case p == Prose, p == Tags:
		return !holdsRandom(text)
	case p == Endpoint && hasPrivatePath(text):
		return false
	case p == Headers:
		return !strings.ContainsAny(text, ":= ") && !holdsRandom(text)
	}
	return plainWords(text) && !holdsRandom(text)
}

// pointsAtSecret reports whether a value under a secret's name only says where the secret is, or switches it on.
func pointsAtSecret(value string) bool {
	return value == "true" || value == "false" || strings.HasPrefix(value, "arn:aws") && !strings.ContainsAny(value, " \n")
}

// Member gives the place of an object's member. The name may be in any case style.
func (p Place) Member(name string) Place {
	n := ReadName(name)
	switch p {
	case Sealed, Settings:
		return Sealed
	case Guarded:
		if !n.identifier {
			return Guarded
		}
		return Name
	case Statement:
		if n.Folded == "awsreferer" || n.Folded == "awsuseragent" { // conditions on a header that serves as a password
			return Sealed
		}
		if n.place == Guarded && !strings.Contains(name, "Tag/") {
			return Guarded
		}
		return Statement
	case Tags:
		return n.tag
	case Headers:
		return n.inHeaders()
	}
	if name == "Statement" {
		return Statement
	}
	return n.place
}

// Labelled gives the place of the value of a pair, such as {"name": "password", "value": "…"}.
func (p Place) Labelled(label string) Place {
	switch inner := p.Member(label); {
	case inner.hides(), inner == Headers,
		strings.HasSuffix(label, ":environment"), // an Elastic Beanstalk namespace
		strings.HasPrefix(label, "/variables/"):  // an API Gateway patch
		return Sealed
	case inner == Tags, inner == Statement:
		return Plain
	default:
		return inner
	}
}

// hides reports whether the place is made for secrets or free text.
func (p Place) hides() bool { return p >= Text }

// Open reports whether some text can be kept here.
func (p Place) Open() bool { return !p.hides() }

var arguments memo.Table[Place]

// Argument gives the place of a Terraform argument, by its dotted path.
func Argument(path string) Place {
	return arguments.Get(path, func(path string) Place {
		last := ReadName(path[strings.LastIndexByte(path, '.')+1:])
		switch {
		case refersToValue(path):
			return Name
		case holdsUserValue(path), last.place.hides():
			return Sealed
		}
		// A block such as "parameters" or "credentials" hides what is inside it.
		for block := range strings.SplitSeq(path, ".") {
			if place := ReadName(block).place; place == Sealed || place == Settings {
				return Sealed
			}
		}
		return last.place
	})
}

// KeepsEntry reports whether both the key and the value of a tag, or of an entry of another map, may be kept.
func KeepsEntry(key, value string) bool {
	return !ReadName(key).Secret && Tags.Member(key).Keeps(value)
}
