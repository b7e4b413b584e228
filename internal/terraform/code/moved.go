package code

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/terraform"
)

// step is a module call or a resource in an address, with its instance key: "module.a" and "[0]".
type step struct{ name, key string }

type steps []step

var firstStep = regexp.MustCompile(`^((?:data\.)?[^.\[ ]+\.[^.\[ ]+)(\[(?:\d+|"(?:\\.|[^"\\])*")\])?\.?`)

// splitAddress also gives what follows the last step, such as the key of a deposed object.
func splitAddress(address string) (steps, string) {
	var all steps
	for found := firstStep.FindStringSubmatch(address); found != nil; found = firstStep.FindStringSubmatch(address) {
		all, address = append(all, step{found[1], found[2]}), address[len(found[0]):]
	}
	return all, address
}

func (all steps) String() string {
	parts := make([]string, len(all))
	for i, s := range all {
		parts[i] = s.name + s.key
	}
	return strings.Join(parts, ".")
}

func (all steps) last() *step { return &all[len(all)-1] }

// block is the address without its last key.
func (all steps) block() string { return strings.TrimSuffix(all.String(), all.last().key) }

// moduleKey gives "a.b" for module.a[0].module.b.
func (all steps) moduleKey() string {
	var key string
	for _, s := range all {
		key = terraform.Join(key, strings.TrimPrefix(s.name, "module."))
	}
	return key
}

func spellKey(key cty.Value) string {
	if key.Type() == cty.String {
		return terraform.SpellKey(key.AsString())
	}
	n, _ := wholeNumber(key)
	return "[" + strconv.Itoa(n) + "]"
}

// moves holds a module's moved blocks, by the address that each moves from.
type moves struct {
	instances map[string]steps // those that give a key on either side, and so move one instance
	blocks    map[string]steps // those that move every instance, which keeps its key
	mentioned map[string]bool  // the blocks on either side of any
}

func newMoves() moves { return moves{map[string]steps{}, map[string]steps{}, map[string]bool{}} }

func (m moves) add(fromAddress, toAddress string) {
	from, _ := splitAddress(fromAddress)
	to, _ := splitAddress(toAddress)
	if len(from) == 0 || len(to) == 0 {
		return
	}
	m.mentioned[from.block()], m.mentioned[to.block()] = true, true
	if from.last().key == "" && to.last().key == "" {
		m.blocks[from.String()] = to
	} else {
		m.instances[from.String()] = to
	}
}

// apply makes the most specific move that fits an address in the module.
func (m moves) apply(address steps) (steps, bool) {
	for n := len(address); n > 0 && len(m.mentioned) > 0; n-- {
		from := address[:n]
		if to, ok := m.instances[from.String()]; ok {
			return slices.Concat(to, address[n:]), true
		}
		if to, ok := m.blocks[from.block()]; ok {
			moved := slices.Concat(to, address[n:])
			moved[len(to)-1].key = from.last().key
			return moved, true
		}
	}
	return nil, false
}

// maxMoves bounds a chain of moves. Only a cycle, which Terraform refuses, is longer.
const maxMoves = 100

// Destination gives the address that an instance in state has once the code's moved blocks are applied.
// Like Terraform, it also moves x to x[0] when a resource gains count, and back when it loses it.
func (c *Code) Destination(address string) string {
	if len(c.modules) == 0 { // as for a state with no code, whose addresses are not worth taking apart
		return address
	}
	at, rest := splitAddress(address)
	if len(at) == 0 {
		return address
	}
	for range maxMoves {
		next, moved := c.move(at)
		if !moved {
			at.last().key = c.impliedKey(at)
			return at.String() + rest
		}
		at = next
	}
	return address
}

// move makes one move, by the innermost module that has one for the address.
func (c *Code) move(at steps) (steps, bool) {
	for depth := len(at) - 1; depth >= 0; depth-- {
		if m := c.modules[at[:depth].moduleKey()]; m != nil {
			if to, ok := m.moves.apply(at[depth:]); ok {
				return slices.Concat(at[:depth], to), true
			}
		}
	}
	return nil, false
}

func (c *Code) impliedKey(at steps) string {
	key := at.last().key
	if key != "" && key != "[0]" {
		return key
	}
	var m *module
	for depth := range at {
		m = c.modules[at[:depth].moduleKey()]
		if m == nil || m.moves.mentioned[at[depth:].block()] {
			return key
		}
	}
	switch r, ok := m.resources[at.last().name]; {
	case !ok || r.body.arguments["for_each"] != nil:
		return key
	case r.body.arguments["count"] != nil:
		return "[0]"
	}
	return ""
}
