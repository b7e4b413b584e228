package target

import (
	"slices"
	"strings"
	"sync"

	"github.com/driftledger/driftledger/internal/catalog"
)

// candidate is something that the call may have changed.
type candidate struct {
	kind  *catalog.Kind // nil for a noun that is no IAM type
	names []string      // folded: the kind's name, then the stem of its ARN variable
	label label         // what its ARN knows it by
	fit   fit
	why   string // the reason for naming it
	// subject means that the call's noun is this resource, so a bare "name" or "id" is its own.
	subject bool
}

// described holds describe's answers. The catalog has one Kind value for each kind, so it is bounded.
var described sync.Map

func describe(k *catalog.Kind) candidate {
	cached, _ := described.Load(k)
	if c, ok := cached.(candidate); ok {
		return c
	}
	c := candidate{kind: k, names: []string{fold(k.Name)}, why: "the call acts on a resource of type " + k.Name}
	if short := strings.TrimSuffix(c.names[0], "resource"); short != "" {
		c.names[0] = short
	}
	stem, l := parseKey(k.Variable)
	c.label = l
	if (l != unlabelled || len(words(k.Variable)) > 1) && stem != "" && stem != "resource" && stem != c.names[0] {
		c.names = append(c.names, stem)
	}
	described.Store(k, c)
	return c
}

// fit is how well a kind suits a call's noun.
type fit uint8

const (
	unrelated fit = iota
	mentioned     // DeregisterInstancesFromLoadBalancer, for a load balancer
	heads         // PutRolePolicy, for a role
	qualified     // CreateCacheCluster, for a cluster; CreateRule, for a listener-rule
	equal
)

func fitOf(name, noun, fullNoun string) fit {
	switch {
	case noun == "":
		return unrelated
	case name == noun, name+"name" == noun:
		return equal
	case strings.HasSuffix(noun, name), strings.HasSuffix(name, noun), withInfix(name, noun):
		return qualified
	case strings.HasPrefix(noun, name):
		return heads
	case strings.Contains(fullNoun, name):
		return mentioned
	}
	return unrelated
}

// withInfix reports whether noun is name with something in the middle: TransitGateway(Vpc)Attachment.
func withInfix(name, noun string) bool {
	const shortestWord = 4
	for i := shortestWord; len(noun) > len(name) && i <= len(name)-shortestWord; i++ {
		if strings.HasPrefix(noun, name[:i]) && strings.HasSuffix(noun, name[i:]) {
			return true
		}
	}
	return false
}

// made reports whether a create answers with the ARN of a kind that ends its noun: RegisterStreamConsumer, a consumer's.
func (s *search) made(c candidate) bool {
	return s.creating() && s.holdsARN(response, c.kind) && !s.holdsARN(request, c.kind)
}

func (s *search) holdsARN(in side, kind *catalog.Kind) bool {
	return kind != nil && s.first(func(l *leaf) bool { return l.side == in && l.kind() == kind }) != nil
}

// threshold is the least score that names a resource.
const threshold = 3.5

// best is the leaf that most likely names a candidate, or nil. What a call creates is sought in
// its response first, and all else in its request.
func (s *search) best(c candidate, created bool) *leaf {
	var found *leaf
	top := threshold
	for i := range s.leaves {
		l := &s.leaves[i]
		score := c.score(l, s.noun)
		if score <= 0 {
			continue
		}
		if created && l.side == response || !created && l.side == request {
			score += 1.5
		}
		if created && isSource(l.stem) {
			score -= 8
		}
		if score > top || score == top && found != nil && s.likelier(l, found) {
			found, top = l, score
		}
	}
	return found
}

func isSource(stem string) bool { return strings.HasPrefix(stem, "source") }

func (c candidate) score(l *leaf, noun string) float64 {
	score := c.keyScore(l, noun)
	if l.arn != nil && c.kind != nil {
		switch k := l.arn.Kind; {
		case k != nil && k.Name == c.kind.Name && k.Prefix == c.kind.Prefix:
			if l.side == listed {
				return 7
			}
			score = max(score+2, 6)
		case k != nil || l.arn.Prefix != c.kind.Prefix:
			score -= 5
		}
	}
	// Of a name and an id, the one that is in the ARN keeps the resource's identity the same in every call.
	if l.arn == nil && (c.label == labelID && l.label == labelName || c.label == labelName && l.label == labelID) {
		score -= 2
	}
	return score - 0.6*float64(max(l.depth, 0))
}

func (c candidate) keyScore(l *leaf, noun string) float64 {
	score := 0.0
	bare := l.label != unlabelled && l.stem == ""
	if bare && l.depth == 0 {
		score = 4.5 // REST services call the resource in their path just "name" or "id"
		if c.subject {
			score = 8
		}
	}
	if c.subject && l.label != unlabelled && l.stem == noun {
		score = 10
	}
	for i, name := range c.names {
		score = max(score, nameScore(l, name, bare)-0.5*float64(i))
	}
	return score
}

var descriptions = []string{"config", "configuration", "data", "definition", "description", "detail", "info", "metadata", "statu", "summary"}

// describes reports whether a key holds the description of a resource, not one of its parts.
func describes(key, name string) bool {
	rest, ok := strings.CutPrefix(key, name)
	return ok && slices.Contains(descriptions, rest)
}

func nameScore(l *leaf, name string, bare bool) float64 {
	switch {
	case bare && l.under == name:
		return 9.5
	case bare && l.depth == 1 && l.under != "" && (describes(l.under, name) || strings.HasSuffix(name, l.under)):
		return 7 // keyMetadata.arn
	case bare && l.depth == 1 && strings.HasSuffix(l.under, name):
		return 5 // grokClassifier.name
	case l.stem == "":
		return 0
	case l.label == unlabelled && l.stem == name:
		return 7
	case l.label == unlabelled:
		return 0
	case l.stem == name:
		return 10
	case len(l.stem) > 2 && l.stem != "attribute" && strings.HasSuffix(name, l.stem):
		return 7 // groupId, for a security group
	case strings.HasSuffix(l.stem, name):
		return 5
	}
	return 0
}
