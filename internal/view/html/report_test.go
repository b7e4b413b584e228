package html_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/modules"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
	"github.com/driftledger/driftledger/internal/view/html"
)

var dana = story.Console("dana@example.com")

func write(t *testing.T, s *story.Stage, review *modules.Report, want ...string) string {
	t.Helper()
	var page strings.Builder
	if err := html.Write(t.Context(), &page, html.Input{Ledger: s.Ledger, Config: s.Config, Now: s.Clock, Modules: review}); err != nil {
		t.Fatal(err)
	}
	for _, text := range want {
		if !strings.Contains(page.String(), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
	return page.String()
}

func TestEmptySectionsNameTheCommandThatFillsThem(t *testing.T) {
	page := write(t, story.New(t, storetest.SQLite(t)), nil,
		"too early to say", "There are no findings", "driftledger scan", "driftledger coverage", "driftledger modules")
	if strings.Contains(page, "<svg") {
		t.Error("a chart was drawn from no data")
	}
}

func TestAStateThatCouldNotBeReadIsNamed(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	if err := s.Ledger.NoteUnread(t.Context(), ledger.Unread{State: "<shop>", Error: "it is encrypted"}); err != nil {
		t.Fatal(err)
	}
	write(t, s, nil, "1 state could not be read (&lt;shop&gt;)")
}

func TestNamesStayText(t *testing.T) {
	const name = "<script>alert(1)</script>"
	s := story.New(t, storetest.SQLite(t))
	s.Play(dana.CreateLogs(story.At(0), name, "shop"))
	figures := coverage.Figures{Managed: 1, Unmanaged: 1, Coverage: new(0.5), Effective: new(0.5)}
	err := coverage.Save(t.Context(), s.Ledger, coverage.Snapshot{
		Time: s.Clock, Source: name, Total: figures, ByOwner: map[string]coverage.Figures{name: figures},
		Places: []coverage.Place{{Account: name, Region: name, Figures: figures}}, Backlog: []coverage.Item{{ID: name}},
		Disagreed: map[coverage.Kind]int{coverage.Gone: 1}, Examples: map[coverage.Kind][]coverage.Disagreement{coverage.Gone: {{Address: name}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	review := &modules.Report{
		Total: modules.Counts{Local: 1}, Modules: []modules.Module{{Source: name}}, Flags: []modules.Flag{{Summary: name}},
	}
	page := write(t, s, review)
	if strings.Contains(page, name) {
		t.Error("a name became markup")
	}
	for _, id := range []string{"map", "owners", "findings", "backlog", "disagreements", "modules"} {
		_, rest, _ := strings.Cut(page, `<section id="`+id+`">`)
		if section, _, _ := strings.Cut(rest, "</section>"); !strings.Contains(section, "&lt;script&gt;alert(1)") {
			t.Errorf("%s does not show the name", id)
		}
	}
}

func TestAnOldLedgerIsChartedUpToItsLastChange(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	s.Play(dana.CreateLogs(story.At(0), "a", "shop"))
	s.Clock = s.Clock.Add(400 * 24 * time.Hour)
	write(t, s, nil, "The last recorded change was on "+story.At(0).Format("2 Jan 2006"), "Pipeline share by week")
}

func TestThePageIsBoundedAndKeepsTheUnreconciled(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	records := []*cloudtrail.Record{dana.CreateLogs(story.At(0), "still-there", "shop")}
	for i := range 12 {
		records = append(records, dana.Retain(story.At(float64(1+i)), "still-there", 1+i))
	}
	for i := range 505 {
		name, at := fmt.Sprint("gone-", i), float64(20+2*i)
		records = append(records, dana.CreateLogs(story.At(at), name, "shop"), dana.DeleteLogs(story.At(at+1), name))
	}
	s.Play(records...)
	page := write(t, s, nil, "506 findings, 1 unreconciled", "only the first 500", "left out: 5.")
	if all := strings.Split(page, `<details class="finding"`)[1:]; len(all) != 500 || !strings.Contains(all[0], "still-there") {
		t.Errorf("got %d findings, want 500 with the open one first", len(all))
	}
}

func TestPipelineChangesShowTheirReviews(t *testing.T) {
	s, merge := story.New(t, storetest.SQLite(t)), story.Merged(7, story.At(20))
	s.Save("network", story.At(0), story.Logs("orders", "orders", 30))
	s.Play(dana.Retain(story.At(10), "orders", 1), s.Start(merge).Retain(story.At(21), "orders", 30))
	s.Play(story.Pipeline("apps-apply", "ASIAAPPS").Retain(story.At(30), "cart", 7))
	if strings.Contains(write(t, s, nil), `id="reviews"`) {
		t.Error("there is a section on reviews, though none is known")
	}
	s.Trace(merge)
	write(t, s, nil, "<b>100%</b> of the 1 pipeline change with a known review", "The review of 1 more is unknown",
		`/acme/infra/pull/7" rel="noreferrer">pull request #7 &#34;&lt;!channel&gt; &lt;b&gt;`, "approved by noor")
}

func TestTheBigNumberIsACompleteWeeks(t *testing.T) {
	const week = 7 * 24 * 60
	s := story.New(t, storetest.SQLite(t))
	s.Play(dana.CreateLogs(story.At(0), "a", "shop"), dana.CreateLogs(story.At(1), "b", "shop"), dana.CreateLogs(story.At(week-1), "c", "shop"))
	_, trends, _ := strings.Cut(write(t, s, nil), "<h3>Out-of-band changes</h3>")
	if chart, _, _ := strings.Cut(trends, "<svg"); !strings.Contains(chart, `<span class="figure">2</span>`) {
		t.Errorf("want the 2 of last week, not the 1 of this:\n%s", chart)
	}
}

func TestSignsAndUnownedFindingsAreShown(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	s.Play(dana.OpenPort(story.At(0), "sg-0123456789abcdef0", 22))
	s.Clock = s.Clock.Add(30 * 24 * time.Hour)
	write(t, s, nil, "Past the deadline: 1 finding", "no clear owner (falls to ops)", "No clear owner<small>")
}
