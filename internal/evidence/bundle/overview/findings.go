package overview

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/finding"
)

// tally counts the findings of one severity, as they stood at the period's end.
type tally struct {
	Open, Excepted, ByHand                      int
	Met, Missed, Deferred, NotDue, ByHandInTime int
	repairs                                     []time.Duration
}

func (t *tally) add(o export.Outcome) {
	switch {
	case o.Status == finding.Open:
		t.Open++
	case o.Status == finding.Excepted:
		t.Excepted++
	case o.How == finding.Manual:
		t.ByHand++
	default:
		t.repairs = append(t.repairs, o.Took)
	}
	switch o.Timeliness {
	case export.Met:
		t.Met++
	case export.Missed:
		t.Missed++
	case export.Deferred:
		t.Deferred++
	case export.NotDue:
		t.NotDue++
	case export.ClosedByHand:
		t.ByHandInTime++
	}
}

type severityRow struct {
	tally
	Severity                  severity.Level
	Repaired                  int
	Deadline, Median, Longest time.Duration
}

// act stands for the decisions of one person, with one verb, on one finding.
type act struct {
	finding string
	verb    finding.Verb
	by      string
}

// person is a name on a decision. Decision is nil if the bundle does not hold it.
type person struct {
	Name     string
	Decision *finding.Decision
}

type exception struct {
	finding.Exception
	Resource            string
	Requester, Approver person
}

// dismissal is a close by hand.
type dismissal struct {
	Resource string
	Severity severity.Level
	At       time.Time
	Closer   person
	Reason   string
}

// AddDecision counts a line of decisions.jsonl. Give them all before any finding.
func (f *Facts) AddDecision(d *finding.Decision) {
	f.decisions++
	if d.Typed() {
		f.typed++
	}
	if d.Verb == finding.Close || d.Verb == finding.RequestException || d.Verb == finding.Approve {
		if f.acts == nil {
			f.acts = map[act]*finding.Decision{}
		}
		f.acts[act{d.Finding, d.Verb, d.By}] = d
	}
}

// AddFinding counts a line of findings.jsonl, and the exception last approved for it.
func (f *Facts) AddFinding(found *finding.Finding, o export.Outcome) {
	f.findings[max(found.Severity, severity.Low)].add(o)
	resource := cmp.Or(found.Resource.Address, found.Resource.ARN, found.Resource.ID, found.ID)
	who := func(verb finding.Verb, name string) person { return person{name, f.acts[act{found.ID, verb, name}]} }
	if e := found.Exception; e != nil {
		f.exceptions.add(exception{*e, resource, who(finding.RequestException, e.RequestedBy), who(finding.Approve, e.ApprovedBy)}, maxRows)
	}
	if o.How == finding.Manual {
		name, reason, _ := strings.Cut(found.Evidence, ": ")
		f.dismissals.add(dismissal{resource, found.Severity, *found.ClosedAt, who(finding.Close, name), reason}, maxRows)
	}
}

func (v *Overview) countFindings() {
	for level := severity.Critical; level >= severity.Low; level-- {
		t := v.findings[level]
		row := severityRow{tally: t, Severity: level, Repaired: len(t.repairs), Deadline: v.Config.Deadline(config.Level(level.String()))}
		if took, n := slices.Sorted(slices.Values(t.repairs)), row.Repaired; n > 0 {
			row.Median, row.Longest = (took[(n-1)/2]+took[n/2])/2, took[n-1]
		}
		v.Severities = append(v.Severities, row)
		v.Findings += t.Open + t.Excepted + t.ByHand + row.Repaired
		v.Unresolved += t.Open
	}
}
