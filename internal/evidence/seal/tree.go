package seal

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/transparency-dev/merkle/compact"
	"github.com/transparency-dev/merkle/rfc6962"
)

// The kinds of entry.
const (
	Change    = "change"
	Amendment = "amendment"
	Decision  = "decision"
	Answer    = "answer" // what was found of a pipeline's run

	Finding     = "finding"     // a copy of one, as it stood
	Disposition = "disposition" // a decision on an unmanaged resource, such as an exclusion
	Watch       = "watch"
	TrailCall   = "trail_call"
	Beginning   = "beginning" // of the watches
)

// Entry is something of one of the kinds, as it was sealed.
type Entry struct {
	Kind, Day, Order string // as Body has them
	Seal             int    // the number of the seal that covers it
	Body             []byte // canonical JSON, with no newline
}

// Leaf is the hash of an entry's body.
type Leaf []byte

// LeafOf hashes an entry's body.
func LeafOf(body []byte) Leaf { return rfc6962.DefaultHasher.HashLeaf(body) }

// Tree takes the leaves of one day and seal, in order, in logarithmic memory.
type Tree struct{ leaves *compact.Range }

// NewTree gives an empty tree.
func NewTree() Tree {
	return Tree{(&compact.RangeFactory{Hash: rfc6962.DefaultHasher.HashChildren}).NewEmptyRange(0)}
}

// Add appends a leaf.
func (t Tree) Add(leaf Leaf) error { return t.leaves.Append(leaf, nil) }

// Sum gives what a seal says of the tree.
func (t Tree) Sum(day string) (Day, error) {
	root, err := t.leaves.GetRootHash(nil)
	return Day{Day: day, Count: int(t.leaves.End()), Root: hex.EncodeToString(root)}, err
}

// A Checker compares a period's entries, given by day and then by order, with verified seals.
type Checker struct {
	sealed map[string]map[int]Day // by day and seal, for the days that have yet to be closed
	days   []string               // the keys of sealed, in order
	trees  map[int]Tree           // of days[0], by seal
	last   Entry
}

// NewChecker expects all that seals cover from firstDay to lastDay, inclusive. An empty day is no limit.
func NewChecker(seals []Signed, firstDay, lastDay string) *Checker {
	c := &Checker{sealed: map[string]map[int]Day{}, days: Days(seals, firstDay, lastDay), trees: map[int]Tree{}}
	for _, day := range c.days {
		c.sealed[day] = map[int]Day{}
	}
	for _, s := range seals {
		for _, day := range s.Days {
			if of, ok := c.sealed[day.Day]; ok {
				of[s.Number] = day
			}
		}
	}
	return c
}

// Add takes the next entry. An entry is proven only once Finish has succeeded.
func (c *Checker) Add(e Entry) error {
	said := gjson.GetManyBytes(e.Body, "kind", "day", "order")
	if said[0].Str != e.Kind || said[1].Str != e.Day || said[2].Str != e.Order {
		return fmt.Errorf("entry %q of %q was edited: it is not labelled as its body says", e.Order, e.Day)
	}
	if cmp.Or(cmp.Compare(e.Day, c.last.Day), cmp.Compare(e.Order, c.last.Order)) <= 0 {
		return fmt.Errorf("entry %q of %q, under seal %d, is repeated or out of order", e.Order, e.Day, e.Seal)
	}
	c.last = Entry{Day: e.Day, Order: e.Order}
	for len(c.days) > 0 && c.days[0] < e.Day {
		if err := c.closeDay(); err != nil {
			return err
		}
	}
	if _, ok := c.sealed[e.Day][e.Seal]; !ok {
		return fmt.Errorf("entry %q was added: seal %d covers nothing of %q in this period", e.Order, e.Seal, e.Day)
	}
	if _, ok := c.trees[e.Seal]; !ok {
		c.trees[e.Seal] = NewTree()
	}
	return c.trees[e.Seal].Add(LeafOf(e.Body))
}

// Finish checks that nothing sealed is still to come.
func (c *Checker) Finish() error {
	for len(c.days) > 0 {
		if err := c.closeDay(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checker) closeDay() error {
	day := c.days[0]
	for _, number := range slices.Sorted(maps.Keys(c.sealed[day])) {
		tree, ok := c.trees[number]
		if !ok {
			tree = NewTree()
		}
		got, err := tree.Sum(day)
		switch want := c.sealed[day][number]; {
		case err != nil:
			return err
		case got.Count < want.Count:
			return fmt.Errorf("an entry of %s was omitted: seal %d covers %d, and %d are here", day, number, want.Count, got.Count)
		case got.Count > want.Count:
			return fmt.Errorf("an entry of %s was added: seal %d covers %d, and %d are here", day, number, want.Count, got.Count)
		case got.Root != want.Root:
			return fmt.Errorf("an entry of %s was edited: the entries do not give the root in seal %d", day, number)
		}
	}
	delete(c.sealed, day)
	clear(c.trees)
	c.days = c.days[1:]
	return nil
}

// ConfigurationOf gives the hash of the configuration that an entry's verdict or decision was reached under, or "".
func ConfigurationOf(body []byte) string {
	for _, found := range gjson.GetManyBytes(body, "change.config_hash", "decision.config_hash", "disposition.config_hash") {
		if found.Str != "" {
			return found.Str
		}
	}
	return ""
}
