package wanted

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// maxLineBytes keeps the lines of one state within one item.
const maxLineBytes = 300 << 10

// Lines gives the file and line of each claim's block and then, while there is room, of the values that its code sets.
func Lines(claims []ownership.Claim, c *code.Code, inputs code.Inputs) tenure.Lines {
	blocks := map[string][]*ownership.Claim{}
	for i := range claims {
		block := terraform.Block(claims[i].Address)
		blocks[block] = append(blocks[block], &claims[i])
	}
	names := slices.Sorted(maps.Keys(blocks))
	b := lineBudget{lines: tenure.Lines{}, left: maxLineBytes}
	for _, block := range names {
		b.add(block, c.Place(c.Destination(blocks[block][0].Address), ""))
	}
	if len(b.lines) == 0 {
		return b.lines
	}
	sources := c.Sources(inputs)
	for _, block := range names {
		if b.left > 0 {
			b.addValues(block, len(blocks[block]), valueLines(blocks[block], c, sources))
		}
	}
	return b.lines
}

// instanceLine is where one instance's value is written.
type instanceLine struct{ address, line string }

// valueLines gives, by setting, where the instances of one block have it from.
func valueLines(claims []*ownership.Claim, c *code.Code, sources *code.Sources) map[string][]instanceLine {
	lines := map[string][]instanceLine{}
	for _, claim := range claims {
		address := c.Destination(claim.Address)
		for _, path := range settingsInCode(claim) {
			argument, key, _ := strings.Cut(path, "[")
			if line := sources.Place(address, argument, strings.TrimSuffix(key, "]")); line != "" {
				lines[path] = append(lines[path], instanceLine{claim.Address, line})
			}
		}
	}
	return lines
}

// settingsInCode lists the arguments that a claim's code has, and the entries of those that are maps.
func settingsInCode(claim *ownership.Claim) []string {
	if claim.Code == nil {
		return nil
	}
	paths := slices.Concat(claim.Code.Sets, claim.Code.Nulls)
	for path := range claim.Code.Values {
		name, _, keyed := strings.Cut(path, "[")
		if a, _ := catalog.TerraformArgument(claim.Type, name); keyed && a.Form == catalog.Map {
			paths = append(paths, path)
		}
	}
	return paths
}

// lineBudget takes lines until it has no bytes left.
type lineBudget struct {
	lines tenure.Lines
	left  int
}

func (b *lineBudget) add(key, line string) {
	const punctuation = len(`"":"",`)
	if line != "" && b.left > 0 {
		b.lines[key] = line
		b.left -= len(key) + len(line) + punctuation
	}
}

// addValues files a setting's line under the block if all of its instances have that one, and else under each instance.
func (b *lineBudget) addValues(block string, instances int, bySetting map[string][]instanceLine) {
	for _, path := range slices.Sorted(maps.Keys(bySetting)) {
		all := bySetting[path]
		if len(all) == instances && !slices.ContainsFunc(all, func(l instanceLine) bool { return l.line != all[0].line }) {
			all = []instanceLine{{block, all[0].line}}
		}
		for _, l := range all {
			b.add(tenure.LineKey(l.address, path), l.line)
		}
	}
}
