package ownership

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// Key is where claims are filed. Name is a target.ShortName. Account is empty for names that are
// unique across accounts (generated ids, buckets), and for claims whose account is unknown.
type Key struct{ Account, Name string }

// Keys lists where a claim is filed: one write each, so as few as will find it. There is at least one.
// The first is its own name, or its whole's if it has no name that means anything outside that.
func (c *Claim) Keys() []Key {
	names := slices.Concat(c.filedNames(), c.Aliases)
	for _, child := range c.Children {
		names = append(names, child.Name)
	}
	keys := make([]Key, 0, len(names))
	for _, name := range names {
		key := Key{c.Account, name}
		if unique(name) || c.accountless() {
			key.Account = ""
		}
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// filedNames gives the names of the instance and of its wholes that are worth filing it under.
func (c *Claim) filedNames() []string {
	var names []string
	switch wholes := c.wholeNames(); {
	case c.Type == recordSetType:
		names = []string{c.recordSet().key()}
	case c.ARN != "" || len(wholes) == 0:
		names = slices.Concat(c.Names, wholes)
	default:
		// Thousands of inline policies are called "logs", and a call on one names its role.
		names = slices.DeleteFunc(slices.Clone(c.Names), func(name string) bool { return !target.Generated(name) })
		names = append(names, wholes...)
	}
	if len(names) == 0 { // a setting of the account, such as its password policy
		names = []string{c.Type}
	}
	return names
}

// unique reports whether a key's name is a generated id, or a record set in a zone that has one.
func unique(name string) bool {
	id, _, _ := strings.Cut(name, " ")
	return target.Generated(id)
}

// accountless reports whether AWS keeps its name unique across accounts, as an ARN without one shows.
func (c *Claim) accountless() bool {
	return c.ARN != "" && parseARN(c.ARN).account == "" ||
		shapeOf(c.Type).prefix == "s3" && (c.Identifiers["bucket"] != "" || c.Type == "aws_s3_bucket")
}

// Question asks who manages one target of one record.
type Question struct {
	Record *cloudtrail.Record
	Call   catalog.Call
	Action target.Action
	Target target.Target
}

// Keys lists where the answer can be filed: one read each, so as few as will find it. There are at most four,
// and one more if the target's name has another spelling.
func (q Question) Keys() []Key {
	keys := make([]Key, 0, 4)
	add := func(ref target.Ref, name string) {
		for _, key := range [...]Key{{q.account(ref), name}, {"", name}} {
			needless := key.Account != "" && (isBucket(ref) || unique(name))
			if name != "" && !needless && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	add(q.Target.Ref, q.Target.Name)
	if set, ok := q.recordSet(); ok {
		add(q.Target.Ref, set.key())
	} else if whole, ok := q.whole(); ok {
		add(whole, whole.Name)
	}
	other := Key{q.account(q.Target.Ref), otherName(q.Target.Ref)}
	if other.Name != "" && other.Name != q.Target.Name && !unique(q.Target.Name) && !slices.Contains(keys, other) {
		keys = append(keys, other)
	}
	return keys
}

func (q Question) whole() (target.Ref, bool) {
	if q.Target.Parent == nil {
		return target.Ref{}, false
	}
	return *q.Target.Parent, true
}

func (q Question) account(ref target.Ref) string { return cmp.Or(ref.Account, q.Record.Account()) }

func isBucket(ref target.Ref) bool { return ref.Prefix == "s3" && ref.Kind == "bucket" }

const recordSetType = "aws_route53_record"

// recordSet names DNS records. They are filed by name, since a zone can have thousands.
type recordSet struct{ zone, name, kind string }

func newRecordSet(zone, name, kind string) recordSet {
	name = strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(name), `\052`, "*"), ".")
	return recordSet{zone, name, strings.ToUpper(kind)}
}

func (s recordSet) key() string { return s.zone + " " + s.name }

func (c *Claim) recordSet() recordSet {
	id := c.Identifiers
	return newRecordSet(short(id["zone_id"]), cmp.Or(id["fqdn"], id["name"]), id["type"])
}

func (q Question) recordSet() (recordSet, bool) {
	name, kind, ok := strings.Cut(q.Target.Part, " ")
	if !ok || q.Target.Prefix != "route53" {
		return recordSet{}, false
	}
	return newRecordSet(q.Target.Name, name, kind), true
}
