package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/importid"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Outlives reports whether a claim's resource would go on as an unmanaged one if its state let go of it. A rule or an
// attachment would be a part of its whole, and what AWS makes by default is never deleted.
func Outlives(c *ownership.Claim) bool {
	return c != nil && c.ARN != "" && len(c.Names) > 0 && !setting.HoldsOnlyParts(c.Type) && !strings.HasPrefix(c.Type, "aws_default_")
}

// SeesDeletion reports whether the ledger would have a change for the deletion of a claim's resource. An object's is a
// data event, for example, so the lack of a record says nothing.
func (j Judge) SeesDeletion(claim *ownership.Claim) bool {
	return slices.ContainsFunc(catalog.Deletions(providerType(claim)), func(call catalog.Call) bool {
		configured := j.configured(&call)
		return configured == effect.Change || configured == "" && call.Class == catalog.Change
	})
}

// providerType gives the name that the catalog has for a claim's type.
func providerType(claim *ownership.Claim) string {
	if terraform.IsCloudControl(claim.Type) {
		return catalog.CloudControlType(claim.Type).Name
	}
	return claim.Type
}

// Recreates reports whether a change made a resource under a claim's own name.
func (c *Change) Recreates(claim *ownership.Claim) bool {
	return c.Effect == effect.Change && c.Action == target.Create &&
		slices.ContainsFunc(c.Resources, func(t Touched) bool { return t.ARN == claim.ARN })
}

// MayDelete reports whether a change that names a claim's resource, or its whole, may be what deleted it.
func (c *Change) MayDelete(claim *ownership.Claim) bool {
	if c.Effect != effect.Change {
		return false
	}
	here := func(t Touched) bool {
		return (claim.Account == "" || t.Account == claim.Account) && (claim.Region == "" || t.Region == "" || t.Region == claim.Region)
	}
	deletes := c.Action == target.Delete || catalog.Lookup(c.Service, c.Call).OnlyDeletes(providerType(claim))
	return deletes && slices.ContainsFunc(c.Resources, here)
}

// Dropped gives the entry for a resource that left its state at a time. It goes in the history that later calls on it will.
func (j Judge) Dropped(state State, claim *ownership.Claim, at time.Time) finding.Entry {
	ref := target.OfARN(claim.ARN, claim.Account)
	subject := finding.NewSubject(ref.Name, ref.Prefix, ref.Kind, ref.Account, ref.Region, ref.Within)
	e := finding.Entry{Subject: subject, Position: finding.AfterCallsOf(at, claim.ARN), Time: at, State: state.Name, Owner: state.Owner}
	if e.Owner == "" {
		e.Owner, _ = j.Config.OwnerOf(claim.Tags, ref.Account)
	}
	reimport := importid.FromARN(claim.ARN)
	reimport.Type, reimport.Name = cmp.Or(reimport.Type, claim.Type), cmp.Or(reimport.Name, ref.ID)
	e.Event = &finding.DropEvent{
		Writes: []finding.Write{{Path: edit.Whole, Value: setting.Present, Expected: &finding.Expectation{
			Wanted: finding.Wanted{Value: setting.Absent}, Unheld: true, Dropped: true,
			Holder:   finding.Holder{Identity: claim.Identity(), Whole: claim.Identity(), Keys: claim.Keys()},
			Forecast: forecast.Forecast{Next: forecast.Blind, Step: forecast.Step{Action: forecast.ImportIt, Import: reimport}},
		}}},
		Alert: &finding.Alert{
			ID: finding.Fingerprint(string(e.Position), subject.Name, subject.Scope), Subject: subject, Position: e.Position,
			Time: at, Account: ref.Account, Region: claim.Region, Service: ref.Prefix, Kind: finding.Unmanaged, Severity: severity.Medium, ByState: true,
			Summary: fmt.Sprintf("left state %s, where it was %s, and no record shows it deleted", state.Name, claim.Address),
			Resource: finding.Resource{
				ID: ref.ID, ARN: claim.ARN, Owner: e.Owner, Account: ref.Account, Region: ref.Region, Service: ref.Prefix, Type: ref.Kind,
			},
		},
	}
	return e
}
