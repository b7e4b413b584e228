// Package trailcheck compares the changes of an evidence bundle with CloudTrail's own records. It does no I/O.
//
// Give a Check the bundle's changes with Expect, then the records with Add. A call that left several
// copies can be judged only from their merger, so if NeedsMerging says so, give the same records
// again with Merge. Until then it keeps only ids and hashes.
package trailcheck

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
)

// MaxProblems is how many problems a Report names. It counts them all.
const MaxProblems = 20

// Report is the outcome of a comparison. It counts calls, not their copies.
type Report struct {
	// Matched calls are in both, with the same hash.
	Matched int
	// Partial ones are in both, but one side has too little of the record to compare hashes: a row
	// of the console's CSV, an addendum alone, one of a cross-account call's two copies, or a record
	// that was cut, whose hash may be from earlier rules of redaction.
	Partial int
	// Reclassified ones are changes that a configuration in the bundle classes as operations.
	Reclassified int
	// Unseen counts the bundle's changes that the records lack.
	Unseen int

	Omitted, Differing int
	// Problems are the earliest of the omitted and differing calls.
	Problems []Problem
}

// Problem is a call that the bundle lacks, or holds with another hash.
type Problem struct {
	EventID string
	Time    time.Time
	Omitted bool
}

type outcome uint8

const (
	unseen outcome = iota
	matched
	partial
	differing
	omitted
	reclassified
	notAChange
)

// call is what is known of one call, by its record's key.
type call struct {
	id   string // of a copy in the records
	time int64
	// hash is a digest of the bundle's hash, which is text of any length until it has been compared.
	hash [sha256.Size]byte
	// today is the same for the entry's record under today's rules of redaction, which may keep less than
	// those that it was stored under. Of a cut record it leaves out the request and the response.
	today  [sha256.Size]byte
	copies int
	outcome
	// entered: the bundle has an entry for it. listed: as a change.
	entered, listed            bool
	fromCSV, crossAccount, cut bool
}

func (c *call) needsMerging() bool {
	return c.copies > 1 && c.outcome != matched && c.outcome != notAChange
}

// merger is a call whose copies are being merged.
type merger struct {
	record *cloudtrail.Record
	copies int
	// original: a copy is no addendum. bothAccounts: the copies went to more than one.
	original, bothAccounts bool
}

// Check is one comparison.
type Check struct {
	from, to time.Time
	configs  []*config.Config
	calls    map[string]*call
	merging  map[string]*merger
	// changed has the places of the bundle's changes, and watched those of its watches.
	changed map[gap.Place]bool
	watched placesByDay
}

// New starts a comparison of the calls made at or after from, and before to. configs are the
// bundle's: a call may be absent if any of them classes it as an operation.
func New(from, to time.Time, configs []*config.Config) *Check {
	if len(configs) == 0 {
		configs = []*config.Config{config.Default()}
	}
	return &Check{
		from: from, to: to, configs: configs, calls: map[string]*call{}, merging: map[string]*merger{},
		changed: map[gap.Place]bool{}, watched: placesByDay{},
	}
}

// Expect takes a change or an amendment of the bundle, with its record. The last for a call counts.
func (k *Check) Expect(change *judge.Change, r *cloudtrail.Record) {
	if change.Account != "" {
		k.changed[gap.Place{Account: change.Account, Region: change.Region}] = true
	}
	k.calls[r.Key()] = &call{
		hash: sha256.Sum256([]byte(change.Hash)), entered: true, listed: change.Effect.Stored(),
		fromCSV: r.FromCSV, crossAccount: r.Identity.Account != "" && r.Identity.Account != r.Account(),
		today: hashToday(change, r), cut: r.CutFrom.Request+r.CutFrom.Response > 0,
	}
}

// hashToday is zero, which matches nothing, for a whole record that does not have the hash that its entry states.
func hashToday(change *judge.Change, r *cloudtrail.Record) (digest [sha256.Size]byte) {
	if r.CutFrom.Request+r.CutFrom.Response > 0 {
		return hashOfCall(r)
	}
	if again, lost := r.RedactAgain(); lost && r.Hash() == change.Hash {
		return sha256.Sum256([]byte(again.Hash()))
	}
	return digest
}

// hashOfCall covers who called what, and when.
func hashOfCall(r *cloudtrail.Record) [sha256.Size]byte {
	bare := *r
	bare.Request, bare.Response = nil, nil
	return sha256.Sum256([]byte(bare.Hash()))
}

// Add takes one of CloudTrail's records, and reports whether Merge could need it.
func (k *Check) Add(r *cloudtrail.Record) bool {
	c := k.calls[r.Key()]
	if c == nil || !c.entered {
		if r.Time.Before(k.from) || !r.Time.Before(k.to) || k.absent(r) == notAChange {
			return false
		}
	}
	if c == nil {
		c = &call{}
		k.calls[r.Key()] = c
	}
	if c.outcome == matched {
		return false
	}
	c.copies++
	k.judge(c, &merger{record: r, original: r.Addendum.OriginalID == ""})
	return c.outcome != matched
}

// NeedsMerging reports whether the records that Add asked for must be given to Merge.
func (k *Check) NeedsMerging() bool {
	for _, c := range k.calls {
		if c.needsMerging() {
			return true
		}
	}
	return false
}

// Merge takes a record for the second time. It holds one only until its call's last copy has come.
func (k *Check) Merge(r *cloudtrail.Record) {
	c := k.calls[r.Key()]
	if c == nil || !c.needsMerging() {
		return
	}
	m := k.merging[r.Key()]
	if m == nil {
		m = &merger{record: r}
		k.merging[r.Key()] = m
	}
	m.copies++
	m.original = m.original || r.Addendum.OriginalID == ""
	m.bothAccounts = m.bothAccounts || r.Recipient != m.record.Recipient
	m.record = cloudtrail.Merge(m.record, r)
	if m.copies == c.copies {
		k.judge(c, m)
		delete(k.merging, r.Key())
	}
}

func (k *Check) judge(c *call, m *merger) {
	r := m.record
	c.id, c.time = r.ID, r.Time.Unix()
	switch hash := sha256.Sum256([]byte(r.Hash())); {
	case !c.listed:
		c.outcome = k.absent(r)
	case hash == c.hash, hash == c.today:
		c.outcome = matched
	case c.cut && hashOfCall(r) == c.today:
		c.outcome = partial
	case c.fromCSV, r.FromCSV, !m.original, c.crossAccount && r.SharedID != "" && !m.bothAccounts:
		c.outcome = partial
	default:
		c.outcome = differing
	}
}

// absent says what it means that the bundle does not list a record.
func (k *Check) absent(r *cloudtrail.Record) outcome {
	byCatalog, _ := judge.Judge{Config: &config.Config{}}.Effect(r)
	if byCatalog == effect.Read {
		return notAChange
	}
	keeping := 0
	for _, cfg := range k.configs {
		if e, _ := (judge.Judge{Config: cfg}).Effect(r); e.Stored() {
			keeping++
		}
	}
	switch {
	case keeping == len(k.configs):
		return omitted
	case keeping > 0 || byCatalog.Stored():
		return reclassified
	}
	return notAChange
}

// Report gives the outcome.
func (k *Check) Report() Report {
	var report Report
	for _, c := range k.calls {
		switch c.outcome {
		case unseen:
			if c.listed {
				report.Unseen++
			}
		case matched:
			report.Matched++
		case partial:
			report.Partial++
		case reclassified:
			report.Reclassified++
		case omitted:
			report.Omitted++
			report.name(c)
		case differing:
			report.Differing++
			report.name(c)
		case notAChange:
		}
	}
	return report
}

func (r *Report) name(c *call) {
	p := Problem{EventID: c.id, Time: time.Unix(c.time, 0).UTC(), Omitted: c.outcome == omitted}
	at, _ := slices.BinarySearchFunc(r.Problems, p, func(a, b Problem) int {
		return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.EventID, b.EventID))
	})
	r.Problems = slices.Insert(r.Problems, at, p)
	r.Problems = r.Problems[:min(len(r.Problems), MaxProblems)]
}
