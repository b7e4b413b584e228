package export

import (
	"time"

	"github.com/driftledger/driftledger/internal/finding"
)

// Standing is whether an exception is in force.
type Standing string

// The standings.
const (
	Awaiting Standing = "awaiting" // not yet approved
	InForce  Standing = "held"
	Expired  Standing = "expired"
	Exceeded Standing = "exceeded" // a change outside its scope reopened the finding
	Ended    Standing = "ended"    // its finding has been reconciled
)

// Exception is a line of `exception list`.
type Exception struct {
	Finding  string           `json:"finding"`
	Standing Standing         `json:"status"`
	Resource finding.Resource `json:"resource"`
	finding.Exception
}

// ExceptionsOf gives a finding's exceptions. One that is being renewed has two.
func ExceptionsOf(f *finding.Finding, now time.Time) []Exception {
	var all []Exception
	for _, e := range []*finding.Exception{f.Exception, f.Request} {
		if e != nil {
			all = append(all, Exception{f.ID, standingOf(f, e, now), f.Resource, *e})
		}
	}
	return all
}

func standingOf(f *finding.Finding, e *finding.Exception, now time.Time) Standing {
	switch {
	case f.Status == finding.Reconciled:
		return Ended
	case !now.Before(e.Until):
		return Expired
	case e.ApprovedBy == "":
		return Awaiting
	case f.Status == finding.Excepted:
		return InForce
	default:
		return Exceeded
	}
}
