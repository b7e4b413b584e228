package coverage

import (
	"cmp"
	"iter"
	"slices"
	"time"
	"unique"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/finding"
)

// Result is a whole measurement. It keeps only a few bytes for each resource, and works out its lists
// from those, the inventory and the states as they are read.
type Result struct {
	Snapshot

	inventory *inventory.Inventory
	facts     *facts
	outcomes  []outcome        // in the inventory's order
	created   map[int]creation // by place in the inventory
	heldTwice []Disagreement
	sights    sights
	tags      *tagCheck
}

// An outcome is what a measurement decided of one resource.
type outcome struct {
	holder   *holding
	standing unique.Handle[standing]
}

// A standing is the part of an outcome that many resources have in common.
type standing struct {
	class                Class
	reason, owner        string
	unowned, openFinding bool
	decision             *Disposition
}

// item describes the resource at a place in the inventory.
func (r *Result) item(i int) Item {
	resource, holder, s := r.inventory.At(i), r.outcomes[i].holder, r.outcomes[i].standing.Value()
	it := describe(&resource)
	it.Class, it.Reason, it.Decision = s.class, s.reason, s.decision
	it.Owner, it.Unowned, it.OpenFinding = s.owner, s.unowned, s.openFinding
	it.Creator, it.Created = r.created[i].By, r.created[i].At
	if holder != nil {
		it.State, it.Address = holder.state.Name, holder.address
	}
	if it.Class == Managed {
		it.Account = cmp.Or(it.Account, holder.account)
	}
	return it
}

// where gives the resources whose standing passes a test, each with its place in the inventory.
func (r *Result) where(test func(standing) bool) iter.Seq2[int, Item] {
	return func(yield func(int, Item) bool) {
		for i, o := range r.outcomes {
			if test(o.standing.Value()) && !yield(i, r.item(i)) {
				return
			}
		}
	}
}

// Resources lists the resources of some classes, or of all if none is given, in the inventory's order.
func (r *Result) Resources(classes ...Class) List[Item] {
	return func(yield func(Item) bool) {
		for _, it := range r.where(func(s standing) bool { return len(classes) == 0 || slices.Contains(classes, s.class) }) {
			if !yield(it) {
				return
			}
		}
	}
}

// Ranked lists every unmanaged resource: IAM, network and data first, and within each those with an
// open finding, then the newest.
func (r *Result) Ranked() List[Item] {
	return func(yield func(Item) bool) {
		for _, ranked := range r.ranking() {
			if !yield(r.item(ranked.at)) {
				return
			}
		}
	}
}

// A rankKey is what places an unmanaged resource among the others.
type rankKey struct {
	at, rank int
	created  time.Time
	arn, id  string
}

func (r *Result) ranking() []rankKey {
	keys := make([]rankKey, 0, r.Total.Unmanaged)
	for i, it := range r.where(func(s standing) bool { return s.class == Unmanaged }) {
		rank := 2 * slices.Index([]finding.Class{finding.IAM, finding.Network, finding.Data, finding.Other}, it.Stake)
		if !it.OpenFinding {
			rank++
		}
		keys = append(keys, rankKey{i, rank, it.Created, it.ARN, it.ID})
	}
	slices.SortFunc(keys, func(a, b rankKey) int {
		if c := cmp.Or(a.rank-b.rank, b.created.Compare(a.created)); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(a.arn, b.arn), cmp.Compare(a.id, b.id))
	})
	return keys
}

// A List makes its values as they are read, so it is never in memory whole. As JSON it is an array.
type List[T any] iter.Seq[T]

// first collects up to n values, which must be at least one.
func (l List[T]) first(n int) []T {
	values := make([]T, 0, n)
	for value := range l {
		values = append(values, value)
		if len(values) == n {
			break
		}
	}
	return values
}

// MarshalJSONTo implements json.MarshalerTo.
func (l List[T]) MarshalJSONTo(out *jsontext.Encoder) error {
	if err := out.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for value := range l {
		if err := json.MarshalEncode(out, &value); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndArray)
}
