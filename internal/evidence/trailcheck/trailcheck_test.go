package trailcheck_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/evidence/trailcheck"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

type records = []*cloudtrail.Record

func compare(bundle, trail records, configs ...*config.Config) trailcheck.Report {
	check := trailcheck.New(story.At(0), story.At(60), configs)
	for _, r := range bundle {
		check.Expect(&judge.Change{Hash: r.Hash(), Effect: effect.Change}, r)
	}
	again := slices.DeleteFunc(slices.Clone(trail), func(r *cloudtrail.Record) bool { return !check.Add(r) })
	if check.NeedsMerging() {
		for _, r := range again {
			check.Merge(r)
		}
	}
	return check.Report()
}

func with(r *cloudtrail.Record, alter func(*cloudtrail.Record)) *cloudtrail.Record {
	copied := *r
	alter(&copied)
	return &copied
}

func TestCompare(t *testing.T) {
	dana := story.Console("dana")
	port := dana.OpenPort(story.At(1), "sg-1", 22)
	blame := func(r *cloudtrail.Record) { r.Identity.ARN += "x" }
	row := with(port, func(r *cloudtrail.Record) { r.FromCSV, r.Request = true, nil })
	addendum := with(port, func(r *cloudtrail.Record) {
		r.ID, r.Response = "later", jsontext.Value(`{"_return":true}`)
		r.Addendum = cloudtrail.Addendum{Reason: "UPDATED_DATA", OriginalID: port.ID}
	})
	callers := with(port, func(r *cloudtrail.Record) { r.SharedID = "shared" })
	owners := with(callers, func(r *cloudtrail.Record) {
		r.ID, r.Recipient, r.Identity = "owners", "222222222222", cloudtrail.Identity{Type: "AWSAccount", Account: story.Account}
	})
	both := cloudtrail.Merge(callers, owners)
	read := with(dana.Call(story.At(2), "ec2", "DescribeInstances", `{}`, ""), func(r *cloudtrail.Record) { r.ReadOnly = new(true) })
	problem := func(id string, omitted bool) []trailcheck.Problem {
		return []trailcheck.Problem{{EventID: id, Time: port.Time, Omitted: omitted}}
	}

	for name, tc := range map[string]struct {
		bundle, trail records
		want          trailcheck.Report
	}{
		"the same, twice":       {records{port}, records{port, port}, trailcheck.Report{Matched: 1}},
		"omitted, twice":        {nil, records{port, port}, trailcheck.Report{Omitted: 1, Problems: problem(port.ID, true)}},
		"another actor":         {records{with(port, blame)}, records{port}, trailcheck.Report{Differing: 1, Problems: problem(port.ID, false)}},
		"not in the files":      {records{port}, nil, trailcheck.Report{Unseen: 1}},
		"reads and other times": {nil, records{read, dana.OpenPort(story.At(-1), "sg-1", 1), dana.OpenPort(story.At(60), "sg-1", 1)}, trailcheck.Report{}},
		"both accounts' copies": {records{both}, records{owners, callers, owners}, trailcheck.Report{Matched: 1}},
		"both, altered":         {records{with(both, blame)}, records{owners, callers}, trailcheck.Report{Differing: 1, Problems: problem("owners", false)}},
		"one account's copy":    {records{both}, records{callers, callers}, trailcheck.Report{Partial: 1}},
		"the ledger had one":    {records{callers}, records{owners, callers}, trailcheck.Report{Matched: 1}},
		"an addendum":           {records{cloudtrail.Merge(port, addendum)}, records{addendum, port}, trailcheck.Report{Matched: 1}},
		"an addendum alone":     {records{cloudtrail.Merge(port, addendum)}, records{addendum}, trailcheck.Report{Partial: 1}},
		"a row in the files":    {records{port}, records{row}, trailcheck.Report{Partial: 1}},
		"a row in the bundle":   {records{row}, records{port}, trailcheck.Report{Partial: 1}},
		"a row hides nothing":   {records{with(port, blame)}, records{port, row}, trailcheck.Report{Differing: 1, Problems: problem(port.ID, false)}},
	} {
		if got := compare(tc.bundle, tc.trail); !reflect.DeepEqual(got, tc.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, tc.want)
		}
	}
}

func TestReclassifiedCallsMayBeAbsent(t *testing.T) {
	cfg, err := config.Parse("driftledger.yaml", []byte("version: 1\nreclassify:\n  - {calls: ['logs:PutRetentionPolicy'], effect: operation}\n"))
	if err != nil {
		t.Fatal(err)
	}
	dana := story.Console("dana")
	got := compare(nil, records{dana.Retain(story.At(1), "app", 7), dana.OpenPort(story.At(1), "sg-1", 22)}, config.Default(), cfg)
	if got.Reclassified != 1 || got.Omitted != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestADayNeedsNoFilesOfARegionThatWasIdle(t *testing.T) {
	from := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	watch := func(region string, by gap.Route) gap.Watch {
		return gap.Watch{SourceDay: gap.SourceDay{Account: story.Account, Region: region, Day: "2026-03-02"}, By: by}
	}
	check := trailcheck.New(from, from.AddDate(0, 0, 2), nil)
	check.Expect(&judge.Change{Account: story.Account}, &cloudtrail.Record{})
	check.ExpectWatch(watch("us-west-2", gap.History))
	got := check.Coverage([]gap.Watch{watch(story.Region, gap.TrailFiles)}, from.AddDate(0, 1, 0))
	if want := (trailcheck.Coverage{Days: 2, Past: 2, Covered: 1}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestNamesTheEarliestProblems(t *testing.T) {
	var trail records
	for minute := range 50 {
		trail = append(trail, story.Console("dana").OpenPort(story.At(float64(minute)), "sg-1", 22))
	}
	got := compare(nil, trail)
	if got.Omitted != 50 || len(got.Problems) != trailcheck.MaxProblems || got.Problems[0].EventID != trail[0].ID {
		t.Errorf("got %+v", got)
	}
}

func TestRecordThatWasRedactedLess(t *testing.T) {
	project := func(name, buildspec string) records {
		request := `{"name":"` + name + `","buildspec":"` + buildspec + `"}`
		r := story.Console("dana").Call(story.At(1), "codebuild", "UpdateProject", request, "")
		r.ID = "e1"
		return records{r}
	}
	stored := project("site", "make")
	if got := compare(stored, project("site", "[redacted]")); got.Matched != 1 {
		t.Errorf("the same call: %+v", got)
	}
	if got := compare(stored, project("shop", "[redacted]")); got.Differing != 1 {
		t.Errorf("another request: %+v", got)
	}
}
