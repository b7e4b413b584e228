package page_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/evidence/bundle/page"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
)

func march(day int) time.Time { return time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC) }

func facts() page.Facts {
	f := page.Facts{FirstDay: "2026-03-01", LastDay: "2026-03-31", Exported: march(40), Seals: 3, KeyID: "0f3a", Head: "77c1"}
	add := func(day int, o origin.Origin, e effect.Effect) {
		f.AddChange(&judge.Change{Time: march(day), Account: "111111111111", Region: "eu-west-1", Origin: o, Effect: e})
	}
	add(2, origin.Console, effect.Change)
	add(2, origin.Console, effect.Failed)
	add(9, origin.Pipeline, effect.Change)
	f.AddFinding(&finding.Finding{Severity: severity.High, Status: finding.Open})
	f.AddFinding(&finding.Finding{
		Severity: severity.Low, Status: finding.Excepted, Resource: finding.Resource{Address: "aws_s3_bucket.logs"},
		Exception: &finding.Exception{Reason: "size <b>matters</b>", RequestedBy: "dana@example.com", ApprovedBy: "lee@example.com", Until: march(50)},
	})
	return f
}

func render(t *testing.T, f page.Facts, want ...string) string {
	t.Helper()
	var out strings.Builder
	if err := page.Write(&out, f); err != nil {
		t.Fatal(err)
	}
	for _, text := range want {
		if !strings.Contains(out.String(), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
	return out.String()
}

func TestFigures(t *testing.T) {
	render(t, facts(), "<b>2</b> changes in all", "<b>1</b> made outside", "<b>2</b> findings", "<b>1</b> of those neither",
		"size &lt;b&gt;matters", "only the days with records are known", `2<div class="soft whole">2026-03-02 to 2026-03-09`)
}

func TestApprovalIsClaimedOnlyOfWhatWasTraced(t *testing.T) {
	f := facts() // with one pipeline change that was not looked up
	for _, a := range []origin.Approval{
		{Review: origin.Approved},
		{Review: origin.Approved, Unconfirmed: true},
		{Review: origin.Approved, Why: "it was changed after it was approved"},
		{Review: origin.Unapproved},
		{Review: origin.Unapproved},
	} {
		for _, e := range []effect.Effect{effect.Change, effect.Failed} {
			f.AddChange(&judge.Change{Time: march(9), Origin: origin.Pipeline, Effect: e, Run: origin.Run{Approval: a}})
		}
	}
	const cell = `</td><td class="n">`
	render(t, f, "was merged"+cell+"3"+cell+"1<", "nobody had"+cell+"2"+cell+"0<", "be traced"+cell+"1"+cell+"0<", "For 1 of the approved changes")
}

func TestGapsAreCutToThePeriod(t *testing.T) {
	f := facts()
	f.Marks = []gap.SweepMark{
		{Account: "222222222222", Region: "eu-west-1", FirstSwept: march(-9), Watermark: march(39), NewestFile: march(39), Gaps: []gap.TrailGap{{From: march(-5), To: march(-4)}}},
		{Account: "222222222222", Region: "us-east-1", FirstSwept: march(3), Watermark: march(30), NewestFile: march(20), Gaps: []gap.TrailGap{{From: march(5), To: march(6)}}},
	}
	const why = `: <span class="mark">`
	render(t, f, "Of 3 account-and-region pairs, 1 had no gap", "Never checked",
		"2026-03-01 00:00 to 2026-03-03 00:00"+why+"not yet watched",
		"2026-03-05 00:00 to 2026-03-06 00:00"+why+"no log file came",
		"2026-03-20 00:00 to 2026-03-30 00:00"+why+"no log file came",
		"2026-03-30 00:00 to 2026-04-01 00:00"+why+"not yet checked")
}

func TestSizeIsBounded(t *testing.T) {
	f := facts()
	for i := range 20000 {
		f.AddChange(&judge.Change{Time: march(10), Account: fmt.Sprintf("%012d", i), Origin: origin.CLI})
		f.AddFinding(&finding.Finding{Exception: &finding.Exception{Reason: strings.Repeat("long ", 1000)}})
	}
	if size := len(render(t, f, "first 100 of 20,001", "Not listed: 19,001 more")); size > 200<<10 {
		t.Errorf("the page has %d bytes", size)
	}
}
