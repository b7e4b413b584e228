package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/driftledger/driftledger/internal/catalog"
)

// Builder gathers pages and files into one inventory, in which each resource counts once.
// The zero value is ready to use.
type Builder struct {
	entries []packedEntry
	// byARN and byID give places in entries. Config leaves the ARN out of some items, such as a
	// deletion's, so a resource is known by both names.
	byARN   map[string]int
	byID    map[idInGroup]int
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

type packedEntry struct {
	listing
	seen    time.Time
	deleted bool
}

func (e entry) pack() packedEntry { return packedEntry{pack(e.Resource), e.seen, e.deleted} }

func (e packedEntry) unpack() entry { return entry{e.listing.unpack(), e.seen, e.deleted} }

type idInGroup struct {
	group unique.Handle[group]
	id    string
}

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
	if b.byARN == nil {
		b.byARN, b.byID = map[string]int{}, map[idInGroup]int{}
	}
	added := e.pack()
	at, found := b.find(added.listing)
	if found {
		b.entries[at] = merge(b.entries[at].unpack(), e).pack()
	} else {
		at = len(b.entries)
		b.entries = append(b.entries, added)
	}
	arn, id := added.names()
	if arn != "" {
		b.byARN[arn] = at
	}
	if id != "" {
		b.byID[idInGroup{added.group, id}] = at
	}
}

// find gives the place of an earlier sighting of a resource. Two with different ARNs are never the same.
func (b *Builder) find(l listing) (at int, found bool) {
	arn, id := l.names()
	if at, ok := b.byARN[arn]; ok {
		return at, true
	}
	at, found = b.byID[idInGroup{l.group, id}]
	if !found {
		return 0, false
	}
	other, _ := b.entries[at].names()
	return at, arn == "" || other == ""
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
	inv := &Inventory{resources: make([]listing, 0, len(b.entries))}
	for _, e := range b.entries {
		if !e.deleted {
			inv.resources = append(inv.resources, e.listing)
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
