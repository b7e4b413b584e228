package main

import (
	"maps"
	"slices"
	"strings"
)

// place is an argument and where it lies in its type.
type place struct {
	*argument
	path     string
	repeated bool // it is inside a list of blocks, so no path names one value of it
	outer    wordSet
	own      wordSet
}

// places lists arguments and all that is inside them, to a depth.
func places(arguments []*argument, outer *place, depth int) []*place {
	var all []*place
	for _, a := range arguments {
		p := &place{argument: a, path: a.name, own: wordsOf(a.name)}
		if outer != nil {
			p.path, p.outer, p.repeated = outer.path+"."+a.name, wordsOf(outer.path), outer.repeated || outer.form == blocksForm
		}
		all = append(all, p)
		if depth > 1 {
			all = append(all, places(a.inner, p, depth-1)...)
		}
	}
	return all
}

type wordSet []string

var synonyms = map[string]string{
	"maximum": "max", "minimum": "min", "enable": "enabled", "configuration": "config", "identifier": "id",
	"certificate": "cert", "policie": "policy", "propertie": "property", "addresse": "address", "aliase": "alias",
}

// wordsOf gives a name's words in the singular, with one spelling for each.
func wordsOf(name string) wordSet {
	set := words(name)
	for i, w := range set {
		if len(w) > 2 && !strings.HasSuffix(w, "ss") && !strings.HasSuffix(w, "us") && w != "alias" {
			w = strings.TrimSuffix(w, "s")
		}
		if other, ok := synonyms[w]; ok {
			w = other
		}
		set[i] = w
	}
	return set
}

func (s wordSet) has(word string) bool { return slices.Contains(s, word) }

// joined makes one word of two where the other name does: "cloud watch" beside "cloudwatch".
func (s wordSet) joined(other wordSet) wordSet {
	for i := 0; i+1 < len(s); i++ {
		if other.has(s[i] + s[i+1]) {
			s = slices.Concat(s[:i], wordSet{s[i] + s[i+1]}, s[i+2:])
		}
	}
	return s
}

var (
	// fillerWords words are those that one name may have and the other lack, with the same meaning.
	fillerWords = wordsOf(`enabled is config specification setting option request input update new preferred in
		document text json list set id arn name count period unit second minute hour day gb gib mb mib`)
	// vague words say too little to match once the block that they are in is left out.
	vague = wordsOf("description type status state value mode version key size")
	// Two names that each have a different word from one of these groups are of different things.
	exclusive = []wordSet{wordsOf("second minute hour day gb mb count"), wordsOf("name arn enabled count"), wordsOf("name id enabled count")}
)

// What it costs for only one of two names to have a word.
const (
	fillerCost  = 1
	contextCost = 2 // a word of the call's name or the type's
	blockCost   = 4 // a word of a block that the name is in
	noMatch     = 1 << 10
)

// distance says how unlike the names of an input and an argument are.
func distance(in *input, p *place, context wordSet) int {
	var outer wordSet
	for parent := in.parent; parent != nil; parent = parent.parent {
		outer = append(outer, wordsOf(parent.name)...)
	}
	own := wordsOf(in.name)
	if i := strings.LastIndexByte(in.name, '.'); in.keyed { // a dotted key is a path
		outer, own = wordsOf(in.name[:i]), wordsOf(in.name[i+1:])
		if !slices.ContainsFunc(own, func(w string) bool { return !fillerWords.has(w) && !vague.has(w) }) {
			j := max(0, strings.LastIndexByte(in.name[:i], '.'))
			outer, own = wordsOf(in.name[:j]), wordsOf(in.name[j:])
		}
	}
	theirs := slices.Concat(p.outer, p.own)
	own, outer = own.joined(theirs), outer.joined(theirs)
	ours := slices.Concat(outer, own)
	argOwn, argOuter := p.own.joined(ours), p.outer.joined(ours)
	theirs = slices.Concat(argOuter, argOwn)

	onlyOurs, onlyTheirs := without(ours, theirs), without(theirs, ours)
	for _, group := range exclusive {
		if slices.ContainsFunc(onlyOurs, group.has) && slices.ContainsFunc(onlyTheirs, group.has) {
			return noMatch
		}
	}
	ourCost, ourBlock := cost(onlyOurs, own, context)
	theirCost, theirBlock := cost(onlyTheirs, argOwn, context)
	telling := slices.ContainsFunc(argOwn, func(w string) bool { return ours.has(w) && !fillerWords.has(w) && !vague.has(w) })
	switch {
	case len(without(own, theirs)) == len(own) && in.form != boolForm && !in.keyed && len(in.inner) == 0:
		return noMatch
	case slices.ContainsFunc(onlyTheirs, func(w string) bool { return vague.has(w) && argOwn.has(w) }):
		return noMatch
	case ourBlock && theirBlock, !telling && (ourBlock || theirBlock):
		return noMatch
	case !telling && len(without(argOwn, ours)) > 0:
		return noMatch
	case !telling && in.form != boolForm && len(without(without(own, theirs), fillerWords)) > 0 && in.parent != nil:
		return noMatch
	}
	return ourCost + theirCost
}

// cost adds up the words that only one name has, and reports whether a block's name is among them.
func cost(unmatched, own, context wordSet) (sum int, block bool) {
	for _, w := range unmatched {
		switch {
		case fillerWords.has(w):
			sum += fillerCost
		case context.has(w):
			sum += contextCost
		case own.has(w):
			return noMatch, false
		default:
			sum, block = sum+blockCost, true
		}
	}
	return sum, block
}

func without(s, other wordSet) wordSet {
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(s), other.has))))
}

// compatible reports whether an argument can hold an input's value. The provider keeps some numbers
// and booleans as strings, and some structures as JSON.
func compatible(in *input, p *place) bool {
	sameName := foldPath(in.name) == foldPath(p.name)
	switch in.form {
	case "":
		return p.form == stringForm || p.form == numberForm || p.form == boolForm
	case stringForm:
		return p.form == stringForm || p.form == boolForm && in.toggle || p.form == numberForm && sameName
	case boolForm:
		return p.form == boolForm || p.form == stringForm && sameName
	case numberForm:
		return p.form == numberForm || p.form == stringForm && sameName
	case listForm:
		return p.form == listForm || p.form == setForm || (p.form == blocksForm || p.form == blockForm) && sameName
	case blocksForm, mapForm:
		return p.form == blocksForm || p.form == blockForm || p.form == mapForm || sameName
	}
	return p.form == blockForm || p.form == blocksForm || p.form == stringForm && sameName
}

// match pairs the inputs and the arguments that are nearer to each other than either is to any other.
func match(inputs []*input, arguments []*place, context wordSet) map[*input]*place {
	type nearest struct {
		distance, ties int
	}
	closer := func(n *nearest, d int) bool {
		switch {
		case n.ties == 0 || d < n.distance:
			*n = nearest{d, 1}
			return true
		case d == n.distance:
			n.ties++
		}
		return false
	}
	found := map[*input]*place{}
	ofInput, ofPlace := make([]nearest, len(inputs)), map[*place]*nearest{}
	for i, in := range inputs {
		for _, p := range arguments {
			if !compatible(in, p) {
				continue
			}
			d := distance(in, p, context)
			if d >= noMatch {
				continue
			}
			if ofPlace[p] == nil {
				ofPlace[p] = new(nearest)
			}
			closer(ofPlace[p], d)
			if closer(&ofInput[i], d) {
				found[in] = p
			}
		}
	}
	for i, in := range inputs {
		if p := found[in]; p != nil && (ofInput[i].ties > 1 || *ofPlace[p] != ofInput[i]) {
			delete(found, in)
		}
	}
	maps.DeleteFunc(found, func(_ *input, p *place) bool { return p.repeated })
	return found
}
