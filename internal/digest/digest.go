// Package digest works out the weekly figures and stores them.
// docs/report.md defines each figure.
package digest

import (
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/gap"
)

// Weeks is the length of a trend.
const Weeks = 8

// These keep a digest within one item of a store.
const (
	maxGaps         = 500
	maxUnreadStates = 20
)

// Digest is one week for one owner, or for the organisation.
type Digest struct {
	Owner string    `json:"owner"` // empty for the organisation
	Zone  string    `json:"timezone"`
	From  time.Time `json:"from"`
	Until time.Time `json:"until"` // excluded
	// ComputedAt is before Until if the week was still under way.
	ComputedAt time.Time `json:"computed_at"`
	Assessment
	// Gaps are the first maxGaps of the week's. An owner's digest has everyone's, since any could hide a change of theirs.
	Gaps []gap.Gap `json:"gaps"`
	// UnreadStates are the first of the UnreadStateCount states whose latest versions could not be read by ComputedAt.
	UnreadStates     []string `json:"unread_states,omitempty"`
	UnreadStateCount int      `json:"unread_state_count,omitzero"`
	// Actions are the most pressing of the NeedsAction findings.
	NeedsAction int      `json:"needs_action"`
	Actions     []Action `json:"actions"`
	Figures
	// Held counts the week's alerts that were kept from a sink, by reason.
	Held Ranking `json:"held"`
	// Owners, in the organisation's digest, names all who have their own.
	Owners []string `json:"owners,omitempty"`
	// Report is the address of the week's report, if a deployment wrote one.
	Report string `json:"report,omitempty"`
	// Trend holds Weeks weeks, oldest first. The last is this one.
	Trend []Figures `json:"trend"`
}

// Unfinished reports whether the week was still under way when the digest was computed.
func (d *Digest) Unfinished() bool { return d.ComputedAt.Before(d.Until) }

// Set holds a week's digests by owner. The organisation's is under "".
type Set map[string]*Digest

// Owners lists those who have a digest, the organisation first.
func (s Set) Owners() []string { return slices.Sorted(maps.Keys(s)) }

// Data tells a week in which nothing went wrong from one of which nothing is known.
type Data string

// What is known of a week.
const (
	Active     Data = "active"     // something changed out of band
	Quiet      Data = "quiet"      // nothing did, and driftledger was watching throughout
	Incomplete Data = "incomplete" // nothing that was read did, but the week has a gap, or is partial
	NoData     Data = "no_data"    // nothing shows that it was watching
)

// Figures are one week's. A share or a time is nil if there is nothing to work it out from.
type Figures struct {
	Week     Week `json:"week"`
	Data     Data `json:"data"`
	GapCount int  `json:"gap_count"`
	// Partial means that the records begin after the week's first day.
	Partial bool `json:"partial_week,omitzero"`
	Activity
	// ByOwner ranks out-of-band changes, in the organisation's figures.
	ByOwner Ranking `json:"by_owner,omitzero"`

	Managed   int      `json:"managed_resources"`
	Drifted   int      `json:"drifted_resources"`
	DriftRate *float64 `json:"drift_rate"`

	Opened int  `json:"findings_opened"`
	Open   int  `json:"open_findings"`
	Ages   Ages `json:"open_by_age"`
	// Unmanaged counts the findings of that kind among the open and the excepted.
	Unmanaged int `json:"unmanaged_findings"`

	// Reconciled includes ClosedByHand. The times are only of repairs.
	Reconciled   int      `json:"findings_reconciled"`
	ClosedByHand int      `json:"findings_closed_by_hand"`
	MedianHours  *float64 `json:"median_hours_to_reconcile"`
	P90Hours     *float64 `json:"p90_hours_to_reconcile"`

	Exceptions int `json:"exceptions_held"`
	Expiring   int `json:"exceptions_expiring"`

	// Coverage is nil if it was not measured in the week.
	Coverage *Coverage `json:"coverage,omitempty"`
}

// Repaired counts the findings that evidence closed.
func (f *Figures) Repaired() int { return f.Reconciled - f.ClosedByHand }

// Activity is the figures that come from a week's changes.
type Activity struct {
	Changes       int      `json:"changes"`
	Failed        int      `json:"failed_calls"`
	Pipeline      int      `json:"pipeline"`
	OutOfBand     int      `json:"out_of_band"`
	PipelineShare *float64 `json:"pipeline_share"`
	// Unowned is those of OutOfBand that touched a resource with no clear owner.
	Unowned int `json:"out_of_band_no_clear_owner"`

	Reviews

	NewByPipeline    int      `json:"new_by_pipeline"`
	NewOutOfBand     int      `json:"new_out_of_band"`
	NewPipelineShare *float64 `json:"new_pipeline_share"`

	ByOrigin  Ranking `json:"by_origin"`
	ByActor   Ranking `json:"by_actor"`
	ByService Ranking `json:"by_service"`
}

// Reviews counts pipelines' changes by their review.
type Reviews struct {
	Approved   int `json:"approved"`
	Unapproved int `json:"unapproved"`
	Unknown    int `json:"review_unknown"`
	// Unconfirmed is those of the Approved that only the pipeline's own word ties to their commit.
	Unconfirmed int `json:"approved_unconfirmed"`
	// ApprovedShare is of the Known.
	ApprovedShare *float64 `json:"approved_share"`
}

// Known counts the changes that are either approved or unapproved.
func (r Reviews) Known() int { return r.Approved + r.Unapproved }

// TrendReviews adds up the reviews of all the weeks of the trend.
func (d *Digest) TrendReviews() Reviews {
	var all Reviews
	for _, f := range d.Trend {
		all.Approved += f.Approved
		all.Unapproved += f.Unapproved
		all.Unknown += f.Unknown
		all.Unconfirmed += f.Unconfirmed
	}
	all.ApprovedShare = share(all.Approved, all.Known())
	return all
}

// Ages counts open findings by how long they have been open.
type Ages struct {
	UnderDay   int `json:"under_1d"`
	UnderWeek  int `json:"1d_to_7d"`
	UnderMonth int `json:"7d_to_30d"`
	Older      int `json:"over_30d"`
}

// Need is why a finding needs action.
type Need string

// The needs.
const (
	Overdue  Need = "overdue"
	Expired  Need = "exception_expired"
	Severe   Need = "severe"
	Approval Need = "approval"
	Review   Need = "review"
	Expiring Need = "exception_expiring"
)

// needs is in order of urgency.
var needs = []Need{Overdue, Expired, Severe, Approval, Review, Expiring}

// Action is a finding that someone must do something about.
type Action struct {
	Finding  string         `json:"finding"`
	Need     Need           `json:"need"`
	Due      time.Time      `json:"due"` // the deadline, or the exception's end
	Severity severity.Level `json:"severity"`
	Owner    string         `json:"owner"`
	Assignee string         `json:"assignee,omitempty"`
	Resource string         `json:"resource"`
	Summary  string         `json:"summary"`
	Account  string         `json:"account"`
	Actor    string         `json:"actor"`
	Unowned  bool           `json:"no_clear_owner,omitzero"`
	// Terms is the fingerprint of the request that awaits approval.
	Terms string `json:"terms,omitempty"`
}

func share(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

// Series gives one figure for each week of the trend, oldest first.
func (d *Digest) Series(of func(*Figures) *float64) []*float64 {
	values := make([]*float64, len(d.Trend))
	for i := range d.Trend {
		values[i] = of(&d.Trend[i])
	}
	return values
}
