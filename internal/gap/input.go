package gap

import (
	"regexp"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// Input gathers the days that one file, or one batch of events, shows to have been watched.
type Input struct {
	by Route
	// named is the day in the name of a trail's file.
	named SourceDay
	inUse map[SourceDay]bool
	// last spares most records of a file the lookup.
	last     SourceDay
	lastDate time.Time
}

// NewInput begins an input that has no name.
func NewInput(by Route) *Input { return &Input{by: by, inUse: map[SourceDay]bool{}} }

var trailFileName = regexp.MustCompile(`(?:^|[/\\])(\d{12})_CloudTrail_([a-z0-9-]+)_(\d{8})T\d{4}Z_[^/\\]*$`)

// NewFile begins a file. One that a trail named covers the day in its name, even if it is empty.
func NewFile(name string) *Input {
	in := NewInput(OtherFiles)
	parts := trailFileName.FindStringSubmatch(name)
	if parts == nil {
		return in
	}
	if delivered, err := time.Parse("20060102", parts[3]); err == nil {
		in.by, in.named = TrailFiles, SourceDay{parts[1], parts[2], dayOf(delivered)}
		in.inUse[in.named] = false
	}
	return in
}

// Named gives the day in the name of a trail's file.
func (in *Input) Named() (SourceDay, bool) { return in.named, in.by == TrailFiles }

// Add takes a record.
func (in *Input) Add(r *cloudtrail.Record) {
	in.AddSkipped(r.Account(), r.Region, r.Time)
	if r.ReadOnly != nil && *r.ReadOnly || isGlobal(r.Source) {
		return
	}
	if _, covered := in.inUse[in.last]; covered {
		in.inUse[in.last] = true
	}
}

// AddSkipped takes a record that was only counted. It does not keep the strings that it is given.
func (in *Input) AddSkipped(account, region string, at time.Time) {
	date := startOfDay(at)
	if account == in.last.Account && region == in.last.Region && date.Equal(in.lastDate) {
		return
	}
	in.last, in.lastDate = SourceDay{strings.Clone(account), strings.Clone(region), dayOf(date)}, date
	// A day's first files hold the last minutes of the day before, and say nothing of the rest of it.
	late := dayOf(date.Add(day)) == in.named.Day
	if _, covered := in.inUse[in.last]; !covered && !late && account != "" && region != "" {
		in.inUse[in.last] = false
	}
}

// Watches gives what the input covers, if it was read to its end.
func (in *Input) Watches() []Watch {
	var watches []Watch
	for source, inUse := range in.inUse {
		watches = append(watches, Watch{SourceDay: source, By: in.by, InUse: inUse})
	}
	return watches
}

// isGlobal reports a service whose calls are logged in a region that the account need not otherwise use.
func isGlobal(source string) bool {
	switch strings.TrimSuffix(source, ".amazonaws.com") {
	case "iam", "sts", "signin", "organizations", "account", "cloudfront", "route53", "route53domains",
		"globalaccelerator", "networkmanager", "shield", "waf", "budgets", "ce", "billingconsole", "support":
		return true
	}
	return false
}

const day = 24 * time.Hour

func startOfDay(t time.Time) time.Time { return t.UTC().Truncate(day) }

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }
