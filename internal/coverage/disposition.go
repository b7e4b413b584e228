package coverage

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// Way is how a resource will stop being unmanaged.
type Way string

// The ways out.
const (
	WayImport  Way = "import"  // into a state, as it is
	WayRebuild Way = "rebuild" // made again from code, then deleted
	WayRetire  Way = "retire"  // deleted
	WayExclude Way = "exclude" // left outside Terraform on purpose, until a review
)

// Disposition is what was decided about an unmanaged resource.
type Disposition struct {
	ARN        string    `json:"arn"`
	Way        Way       `json:"way"`
	By         string    `json:"by"`
	Owner      string    `json:"owner,omitempty"`
	ApprovedBy string    `json:"approved_by,omitempty"`
	Reason     string    `json:"reason,omitempty"`
	At         time.Time `json:"at"`              // of the decision, or of its approval once it has one
	Review     time.Time `json:"review,omitzero"` // when an exclusion lapses
	// Identity and ApproverIdentity are the AWS ARNs of those who typed By and ApprovedBy, if the ledger is a DynamoDB table.
	Identity         string `json:"identity,omitempty"`
	ApproverIdentity string `json:"approver_identity,omitempty"`
	// Config is the hash of the configuration that it, or its approval once it has one, was checked under. The ledger has its text.
	Config string `json:"config_hash,omitempty"`
}

// Excludes reports whether d is an approved exclusion that is not past its review. d may be nil.
func (d *Disposition) Excludes(now time.Time) bool {
	return d != nil && d.Way == WayExclude && d.ApprovedBy != "" && now.Before(d.Review)
}

// Lapsed reports whether d is an exclusion, approved or not, that is past its review. d may be nil.
func (d *Disposition) Lapsed(now time.Time) bool {
	return d != nil && d.Way == WayExclude && !now.Before(d.Review)
}

// Check refuses a new decision that lacks something.
func (d *Disposition) Check() error {
	blank := func(s string) bool { return strings.TrimSpace(s) == "" }
	switch {
	case blank(d.By):
		return finding.Refusal("a decision needs a name")
	case d.Way == WayImport, d.Way == WayRebuild, d.Way == WayRetire:
		if !d.Review.IsZero() {
			return finding.Refusal("only an exclusion has a review date")
		}
	case d.Way != WayExclude:
		return finding.Refusal("the way out is import, rebuild, retire or exclude")
	case blank(d.Owner), blank(d.Reason), d.Review.IsZero():
		return finding.Refusal("an exclusion needs an owner, a reason and a review date")
	case d.Lapsed(d.At):
		return finding.Refusal("the review date has passed")
	case d.Review.After(d.At.AddDate(1, 0, 1)):
		return finding.Refusal("an exclusion must be reviewed within a year")
	}
	return nil
}

// Repeats reports whether d decides just what an earlier one did. That one may be nil.
func (d *Disposition) Repeats(earlier *Disposition) bool {
	return earlier != nil && d.Way == earlier.Way && d.By == earlier.By && d.Owner == earlier.Owner &&
		d.Reason == earlier.Reason && d.Review.Equal(earlier.Review)
}

// Approved gives the exclusion d with a person's approval, or d itself if it has one already. d may be nil.
func (d *Disposition) Approved(by, identity string, now time.Time, cfg *config.Config) (*Disposition, error) {
	switch {
	case d == nil || d.Way != WayExclude:
		return nil, finding.Refusal("no exclusion awaits approval")
	case d.Lapsed(now):
		return nil, finding.Refusal("the exclusion is past its review date, so it must be asked for again")
	case finding.MayBe(by, identity, d.Owner):
		return nil, finding.Refusal("an exclusion's owner cannot approve it")
	case finding.MayBe(by, identity, d.By):
		return nil, finding.Refusal("whoever asked for an exclusion cannot approve it")
	case !cfg.MayApprove(d.Owner, by):
		return nil, finding.Refusal(by + " is not among the configuration's approvers for " + d.Owner)
	case d.ApprovedBy != "":
		return d, nil
	}
	approved := *d
	approved.ApprovedBy, approved.At = by, now
	approved.ApproverIdentity, approved.Config = identity, cfg.Hash
	return &approved, nil
}

const dispositionPartition = "disposition"

// Dispositions gives the latest decision on each unmanaged resource, by ARN.
func Dispositions(ctx context.Context, s store.Store) (map[string]*Disposition, error) {
	all, err := store.Values[*Disposition](ctx, s, store.Prefixed(dispositionPartition, "latest#"))
	if err != nil {
		return nil, fmt.Errorf("read the decisions on unmanaged resources: %w", err)
	}
	latest := make(map[string]*Disposition, len(all))
	for _, d := range all {
		latest[d.ARN] = d
	}
	return latest, nil
}

// DispositionsQuery selects the items of every decision and approval, by resource and then oldest first. None is ever rewritten.
func DispositionsQuery() store.Query { return store.Prefixed(dispositionPartition, "kept#") }

// DispositionHistory gives every decision and approval on one resource, oldest first.
func DispositionHistory(ctx context.Context, s store.Store, arn string) ([]*Disposition, error) {
	all, err := store.Values[*Disposition](ctx, s, store.Prefixed(dispositionPartition, store.Join("kept", arn)+"#"))
	if err != nil {
		return nil, fmt.Errorf("read the decisions on %s: %w", arn, err)
	}
	return all, nil
}

// Dispose stores what step makes of the latest decision on a resource, which is nil if there is
// none, and keeps the earlier ones. If step gives back the same pointer, nothing changes.
// It fails with ErrConflict if someone else decided meanwhile, so nobody approves what they have not seen.
func Dispose(ctx context.Context, s store.Store, arn string, step func(latest *Disposition) (*Disposition, error)) (d *Disposition, changed bool, err error) {
	latest, err := store.Read[*Disposition](ctx, s, store.At(dispositionPartition, store.Join("latest", arn)))
	if err != nil {
		return nil, false, fmt.Errorf("read the decision on %s: %w", arn, err)
	}
	d, err = step(latest.Value)
	if err != nil || d == latest.Value {
		return d, false, err
	}
	kept := store.At(dispositionPartition, store.Join("kept", arn, fmt.Sprintf("%010d", latest.Version+1)))
	if err := s.Commit(ctx, latest.Next(d), store.Set(kept, d)); err != nil {
		return nil, false, fmt.Errorf("store the decision on %s: %w", arn, err)
	}
	return d, true, nil
}
