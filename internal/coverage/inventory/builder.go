package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/catalog"
)

// Builder gathers pages and files into one inventory, in which each resource counts once.
// The zero value is ready to use.
type Builder struct {
	entries []entry
	index   map[identity]int
	sources []Source
	// unfinished tells, for each source, whether its latest page points to another.
	unfinished map[Source]bool
	// matched is the most resources that a search claimed to match, and capped that one gave up counting.
	matched int64
	capped  bool
}

// entry is one sighting of a resource. Config's history holds many, of which the latest stands.
type entry struct {
	Resource
	seen    time.Time
	deleted bool
}

type identity struct{ arn, kind, account, region, id string }

// Add adds a resource. What it leaves out of its account and region is taken from its ARN.
func (b *Builder) Add(r Resource) { b.add(entry{Resource: r}) }

func (b *Builder) add(e entry) {
	e.ARN = strings.TrimSpace(e.ARN)
	if parsed, ok := catalog.ParseARN(e.ARN); ok {
		e.Account, e.Region = cmp.Or(e.Account, parsed.Account), cmp.Or(e.Region, parsed.Region)
	}
	if e.Region == "global" {
		e.Region = ""
	}
	// Config leaves the ARN out of some items, such as a deletion's, so a resource is known by both names.
	var names []identity
	if e.ARN != "" {
		names = append(names, identity{arn: e.ARN})
	}
	if e.ID != "" {
		names = append(names, identity{kind: e.Type, account: e.Account, region: e.Region, id: e.ID})
	}
	at := len(b.entries)
	for _, name := range names {
		if i, ok := b.index[name]; ok && (e.ARN == "" || b.entries[i].ARN == "" || b.entries[i].ARN == e.ARN) {
			at = i
			break
		}
	}
	if at == len(b.entries) {
		b.entries = append(b.entries, e)
	} else {
		b.entries[at] = merge(b.entries[at], e)
	}
	if b.index == nil {
		b.index = map[identity]int{}
	}
	for _, name := range names {
		b.index[name] = at
	}
}

// merge keeps the later sighting, and takes from the other what that does not tell.
func merge(kept, other entry) entry {
	if other.seen.After(kept.seen) {
		kept, other = other, kept
	}
	kept.ARN, kept.ID = cmp.Or(kept.ARN, other.ARN), cmp.Or(kept.ID, other.ID)
	kept.Name, kept.Type = cmp.Or(kept.Name, other.Name), cmp.Or(kept.Type, other.Type)
	kept.Account, kept.Region = cmp.Or(kept.Account, other.Account), cmp.Or(kept.Region, other.Region)
	kept.Default = kept.Default || other.Default
	if kept.Tags == nil {
		kept.Tags = other.Tags
	}
	if other.seen.IsZero() && kept.Related == nil {
		kept.Related = other.Related
	}
	return kept
}

// Page notes that a page of source has been added, and whether it points to another.
func (b *Builder) Page(source Source, more bool) {
	if !slices.Contains(b.sources, source) {
		b.sources = append(b.sources, source)
	}
	if b.unfinished == nil {
		b.unfinished = map[Source]bool{}
	}
	b.unfinished[source] = more
}

// Inventory returns the resources that still exist, in the order first seen.
func (b *Builder) Inventory() *Inventory {
	inv := &Inventory{Resources: make([]Resource, 0, len(b.entries))}
	for _, e := range b.entries {
		if !e.deleted {
			inv.Resources = append(inv.Resources, e.Resource)
		}
	}
	var names []string
	more := false
	for _, source := range b.sources {
		names = append(names, string(source))
		more = more || b.unfinished[source]
	}
	slices.Sort(names)
	inv.Source = Source(strings.Join(names, "+"))
	switch {
	case b.capped:
		inv.Partial = "the search stopped at its limit of 1,000 results: use `aws resource-explorer-2 list-resources`"
	case more:
		inv.Partial = "the last reply points to a next page: save every page, or run the command without --max-items or --no-paginate"
	case b.matched > int64(len(b.entries)):
		inv.Partial = fmt.Sprintf("the search matched %d resources, and its replies hold %d: save every page", b.matched, len(b.entries))
	}
	return inv
}
