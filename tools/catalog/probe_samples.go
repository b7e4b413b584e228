package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

const (
	placeholder = "probe"
	maxSamples  = 3 // of an enumeration
)

// formats are pairs of strings to offer a validator, until it accepts one.
var formats = [][]string{
	{placeholder + "a", placeholder + "b"},
	{"arn:aws:iam::123456789012:role/probea", "arn:aws:iam::123456789012:role/probeb"},
	{
		`{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Resource":"*"}],"Version":"2012-10-17"}`,
		`{"Statement":[{"Action":"s3:PutObject","Effect":"Allow","Resource":"*"}],"Version":"2012-10-17"}`,
	},
	{"123456789012", "210987654321"},
	{"10.1.0.0/16", "10.2.0.0/16"},
	{"2040-01-01T00:00:00Z", "2041-01-01T00:00:00Z"},
	{"2", "3"},
	{"true", "false"},
	{"10.0.0.1", "10.0.0.2"},
	{"2001:db8:1::/56", "2001:db8:2::/56"},
	{"2h", "3h"},
	{"https://probea.invalid", "https://probeb.invalid"},
	{"us-west-1", "us-west-2"},
	{`[{"image":"probea","name":"probea"}]`, `[{"image":"probeb","name":"probeb"}]`},
}

// What validators say that they would accept.
var (
	enumeration = regexp.MustCompile(`(?:one of:?|Valid [Vv]alues(?: are)?:) \[([^\]]+)\]`)
	enumerated  = regexp.MustCompile(`"[^"]*"|[^\s",]+`)
	lowerBound  = regexp.MustCompile(`(?:in the range \(|at least \(?|between )(-?\d+)`)
)

// samples are different values for a plain argument, valid ones if any can be found.
func (p *prober) samples(n *node) []cty.Value {
	if n.samples == nil {
		for _, text := range p.sampleTexts(n) {
			n.samples = append(n.samples, holding(n.typ, text))
		}
	}
	return n.samples
}

func (p *prober) firstSample(n *node) cty.Value { return p.samples(n)[0] }

func (p *prober) sampleTexts(n *node) []string {
	if seed := seeds[p.typ][n.dotted()]; len(seed) > 1 {
		return seed
	}
	candidates := formats
	switch n.elementType() {
	case cty.Bool:
		return []string{"true", "false"}
	case cty.Number:
		candidates = [][]string{{"2", "3"}} // not 1: the provider takes a change from 1 to 0 for a missing block
	}
	complaints := p.validate(n.code(holding(n.typ, candidates[0][0]), unknown))
	if len(complaints) == 0 {
		return candidates[0]
	}
	unrelated := p.validate(n.code(unknown(n), unknown))
	isUnrelated := func(complaint string) bool { return slices.Contains(unrelated, complaint) }
	complaints = slices.DeleteFunc(complaints, isUnrelated)
	if len(complaints) == 0 {
		return candidates[0]
	}
	number := n.elementType() == cty.Number
	switch texts := suggested(complaints, number); {
	case len(texts) == 1 && number: // as in "0, or from 7 to 30"
		return append(texts, candidates[0][0])
	case len(texts) > 0:
		return texts
	}
	for _, texts := range candidates[1:] {
		if len(slices.DeleteFunc(p.validate(n.code(holding(n.typ, texts[0]), unknown)), isUnrelated)) == 0 {
			return texts
		}
	}
	return candidates[0] // a plan does not validate, so most will do
}

// suggested finds valid values in a validator's complaints.
func suggested(complaints []string, number bool) []string {
	slices.Sort(complaints)
	all := strings.Join(complaints, "\n")
	if match := enumeration.FindStringSubmatch(all); match != nil {
		var texts []string
		for _, quoted := range enumerated.FindAllString(match[1], -1) {
			if text := strings.Trim(quoted, `"`); text != "" {
				texts = append(texts, text)
			}
		}
		slices.Sort(texts) // some come from a Go map
		texts = slices.Compact(texts)
		return texts[:min(len(texts), maxSamples)]
	}
	if match := lowerBound.FindStringSubmatch(all); match != nil && number {
		least, _ := strconv.Atoi(match[1]) // the pattern has only digits
		return []string{strconv.Itoa(least + 1), strconv.Itoa(least)}
	}
	return nil
}

// plainSamples are two values at least. If only one is valid, the other is not, which few plans notice.
func (p *prober) plainSamples(n *node) []cty.Value {
	samples := p.samples(n)
	if len(samples) == 1 {
		return []cty.Value{samples[0], holding(n.typ, placeholder)}
	}
	return samples
}

// blockSamples are two values of a block. If full, they set its optional plain arguments too.
func (p *prober) blockSamples(n *node, full bool) []cty.Value {
	var samples []cty.Value
	for i := range 2 {
		sample := func(child *node) cty.Value {
			values := p.samples(child)
			return values[i%len(values)]
		}
		set := map[string]cty.Value{}
		for _, child := range n.children {
			if full && !child.isBlock() && !child.writeOnly {
				set[child.name] = sample(child)
			}
		}
		samples = append(samples, collect(n.typ, n.element(set, sample)))
	}
	return samples
}

// missingArgument is how the SDK asks for an attribute of an object, which the schema cannot mark as required.
var missingArgument = regexp.MustCompile(`The argument "(?:[^"]*\.)?(\w+)" is required`)

// learnShape asks the validators what the schema leaves out: which of a block's arguments
// are required, and which of its blocks take one element at most.
func (p *prober) learnShape(n *node, depth int) {
	if depth == 0 {
		return
	}
	complaints := p.validate(n.code(collect(n.typ, n.element(nil, unknown)), unknown))
	for _, child := range n.children {
		if slices.ContainsFunc(complaints, child.isDemandedBy) {
			child.required, child.always, child.omitted = true, true, undetermined
		}
		if child.form == blocksForm {
			element := child.element(nil, unknown)
			two := p.validate(child.code(collect(child.typ, element, element), unknown))
			if slices.ContainsFunc(two, child.isLimitedBy) {
				child.form = blockForm
			}
		}
		if child.isBlock() {
			p.learnShape(child, depth-1)
		}
	}
}

func (n *node) isDemandedBy(complaint string) bool {
	if match := missingArgument.FindStringSubmatch(complaint); match != nil {
		return match[1] == n.name && n.parent.schema == nil && strings.HasPrefix(complaint, n.path[0])
	}
	return strings.HasPrefix(complaint, n.dotted()+": ") && strings.Contains(complaint, "has marked it as required")
}

var atMostOne = regexp.MustCompile(`at most 1 elements|supports 1 item maximum`)

func (n *node) isLimitedBy(complaint string) bool {
	return strings.HasPrefix(complaint, n.dotted()+": ") && atMostOne.MatchString(complaint)
}
