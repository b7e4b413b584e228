package html_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/evidence/bundle/overview"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/modules"
	"github.com/driftledger/driftledger/internal/view/html"
)

func march(day int) time.Time { return time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC) }

func facts() overview.Facts {
	f := overview.Facts{FirstDay: "2026-03-01", LastDay: "2026-03-31", Exported: march(40), Seals: 3, KeyID: "0f3a", Head: "77c1", Config: config.Default()}
	f.Config.Accounts = map[string]string{"111111111111": "prod"}
	add := func(day int, o origin.Origin, e effect.Effect) {
		f.AddChange(&judge.Change{Time: march(day), Account: "111111111111", Region: "eu-west-1", Origin: o, Effect: e})
	}
	add(2, origin.Console, effect.Change)
	add(2, origin.Console, effect.Failed)
	add(9, origin.Pipeline, effect.Change)
	f.AddDecision(&finding.Decision{Finding: "f-1", Verb: finding.Close, By: "omar", Via: "cli", Identity: "arn:aws:iam::111111111111:user/dana"})
	f.AddDecision(&finding.Decision{Verb: finding.Approve, By: "lee@example.com", Via: "slack"})
	f.AddFinding(&finding.Finding{ID: "f-1", Severity: severity.High, ClosedAt: new(march(3)), Evidence: "omar: a drill"},
		export.Outcome{Status: finding.Reconciled, How: finding.Manual, Took: time.Minute, Timeliness: export.ClosedByHand})
	f.AddFinding(&finding.Finding{Severity: severity.High}, export.Outcome{Status: finding.Reconciled, How: finding.Reverted, Took: 90 * time.Minute})
	f.AddFinding(&finding.Finding{Severity: severity.High}, export.Outcome{Status: finding.Open, Timeliness: export.Missed})
	f.AddFinding(&finding.Finding{
		Severity: severity.Low, Status: finding.Excepted, Resource: finding.Resource{Address: "aws_s3_bucket.logs"},
		Exception: &finding.Exception{Reason: "size <b>matters</b>", RequestedBy: "dana@example.com", ApprovedBy: "lee@example.com", Until: march(50)},
	}, export.Outcome{Status: finding.Excepted})
	return f
}

func render(t *testing.T, f overview.Facts, want ...string) string {
	t.Helper()
	figures, err := overview.Of(f)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := html.WriteBundlePage(&out, figures); err != nil {
		t.Fatal(err)
	}
	for _, text := range want {
		if !strings.Contains(out.String(), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
	return out.String()
}

func TestBundleFigures(t *testing.T) {
	render(t, facts(), "<b>2</b> changes in all", "<b>1</b> made outside", "<b>4</b> findings", "<b>1</b> of those open",
		"size &lt;b&gt;matters", "Coverage was not measured", "No approval is shown")
}

func TestBundleClosesByHandAreNotRepairs(t *testing.T) {
	const cell = `</td><td class="n">`
	render(t, facts(), "high"+cell+"1"+cell+"0"+cell+"1"+cell+"1<", `"Median repair"><div>1.5 h<`, "a drill")
}

func TestBundleTypedNamesAreMarked(t *testing.T) {
	render(t, facts(), `omar<small class="mark">name only typed, by arn:aws:iam::111111111111:user/dana`,
		`lee@example.com<small class="soft">signed in`, `dana@example.com<small class="soft">not confirmed`, "The name on 1 of the period's 2 decisions")
}

func TestBundleApprovalIsClaimedOnlyOfWhatWasTraced(t *testing.T) {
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
	render(t, f, "was merged</small>"+cell+"3"+cell+"1<", "nobody had</small>"+cell+"2"+cell+"0<", "be traced</small>"+cell+"1"+cell+"0<", "For 1 of the approved changes", "Approval of 3 traced changes")
}

func TestBundleGapsAreNamed(t *testing.T) {
	f := facts()
	f.Gaps = []gap.Gap{
		{Account: "111111111111", Region: "eu-west-1", Since: march(5), Until: march(6), Cause: gap.LoggingOff},
		{Account: "222222222222", Since: march(1), Until: march(31), Cause: gap.Unread},
	}
	f.Watched = gap.Known{Began: march(2), Watches: []gap.Watch{{SourceDay: gap.SourceDay{Account: "111111111111", Region: "eu-west-1", Day: "2026-03-02"}}}}
	f.Watched.Watches = append(f.Watched.Watches, gap.Watch{SourceDay: gap.SourceDay{Account: "111111111111", Region: "eu-west-1", Day: "2026-03-03"}, ScannedAt: march(3)})
	render(t, f, "begins on 2026-03-02", `"Days read"><div>1<`, "may be too low", "found in 2 account", `prod <span class="whole">111111111111`, "2026-03-05 00:00 to", "logging was off", "every region")
}

func TestBundleCoverageAndModules(t *testing.T) {
	f := facts()
	for i, share := range []float64{0.25, 0.5, 0.75} {
		f.Coverage = append(f.Coverage, coverage.Snapshot{Time: march(i + 1), Total: coverage.Figures{Coverage: &share}})
	}
	f.Modules = []overview.Modules{{At: march(31), Counts: modules.Counts{ApprovedPinned: 2, Direct: 3}}}
	if strings.Contains(render(t, f, ">25%<", ">75%<", `"Approved share"><div>40%<`), ">50%<") {
		t.Error("the page has a measurement that is neither the first nor the last")
	}
}

func TestBundleChangesOfTheRulesAreListed(t *testing.T) {
	f := facts()
	f.AddConfiguration(export.ConfigurationUse{Hash: "0123456789abcdef", FirstUsed: march(20), LastUsed: march(21), Moved: 1})
	f.AddReclassified(export.Reclassified{
		Account: "111111111111", Call: "PutBucketPolicy", Actor: "dana",
		Was: export.Verdict{Effect: effect.Change, Origin: origin.CLI, OutOfBand: true, Severity: severity.High},
		Now: export.Verdict{Effect: effect.Change, Origin: origin.Automation, Severity: severity.High},
	})
	render(t, f, "moved 1 verdict<", "compare its deadlines", "<code>0123456789ab</code>", "2026-03-20 00:00", "dana in prod", "cli, high, out of band", "automation, high")
}

func TestBundleSizeIsBounded(t *testing.T) {
	f := facts()
	for i := range 20000 {
		f.AddChange(&judge.Change{Time: march(10), Account: fmt.Sprintf("%012d", i), Origin: origin.CLI})
		f.AddFinding(&finding.Finding{Exception: &finding.Exception{Reason: strings.Repeat("long ", 1000)}}, export.Outcome{})
	}
	if size := len(render(t, f, "Not listed: 19,901 more", "Not listed: 19,501 more")); size > 300<<10 {
		t.Errorf("the page has %d bytes", size)
	}
}
