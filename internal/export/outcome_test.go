package export_test

import (
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/finding"
)

func TestOutcomesAtThePeriodsEnd(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }
	closed := func(n int, how finding.How) finding.Finding {
		return finding.Finding{Status: finding.Reconciled, ClosedAt: new(day(n)), How: how}
	}
	excepted := func(from, until, changed int) finding.Finding {
		return finding.Finding{ChangedAt: day(changed), Exception: &finding.Exception{Scope: finding.TheseChanges, ApprovedAt: day(from), Until: day(until)}}
	}
	formerly := func(f finding.Finding, status finding.Status, since, until int) finding.Finding {
		f.PastStatuses = []finding.StatusSpan{{Status: status, Since: day(since), Until: day(until)}}
		return f
	}
	for name, c := range map[string]struct {
		finding    finding.Finding
		status     finding.Status
		timeliness export.Timeliness
	}{
		"repaired in time":       {closed(3, finding.Reverted), finding.Reconciled, export.Met},
		"repaired late":          {closed(9, finding.Reverted), finding.Reconciled, export.Missed},
		"repaired after the end": {closed(21, finding.Reverted), finding.Open, export.Missed},
		"closed by hand":         {closed(3, finding.Manual), finding.Reconciled, export.ClosedByHand},
		"excepted in time":       {excepted(3, 25, 1), finding.Excepted, export.Deferred},
		"excepted late":          {excepted(10, 25, 1), finding.Excepted, export.Missed},
		"excepted after the end": {excepted(21, 25, 1), finding.Open, export.Missed},
		"expired":                {excepted(3, 15, 1), finding.Open, export.Missed},
		"exceeded":               {excepted(3, 25, 10), finding.Open, export.Missed},
		"renewed":                {formerly(excepted(15, 40, 1), finding.Excepted, 3, 15), finding.Excepted, export.Deferred},
		"renewed after the end":  {formerly(excepted(24, 40, 1), finding.Excepted, 3, 24), finding.Excepted, export.Deferred},
		"renewed after a break":  {formerly(excepted(15, 40, 1), finding.Excepted, 3, 12), finding.Excepted, export.Missed},
		"exceeded, and changed again after the end": {formerly(excepted(3, 25, 22), finding.Excepted, 3, 10), finding.Open, export.Missed},
		"reopened after the end":                    {formerly(finding.Finding{}, finding.Reconciled, 3, 22), finding.Reconciled, export.ClosedByHand},
		"reopened before the end":                   {formerly(finding.Finding{}, finding.Reconciled, 3, 12), finding.Open, export.Missed},
	} {
		c.finding.OpenedAt = day(1)
		if got := export.OutcomeOf(&c.finding, 7*24*time.Hour, day(20)); got.Status != c.status || got.Timeliness != c.timeliness {
			t.Errorf("%s: got %s and %s, want %s and %s", name, got.Status, got.Timeliness, c.status, c.timeliness)
		}
	}
}

func TestExcelKeepsWhatACellSays(t *testing.T) {
	var out strings.Builder
	sheet, err := export.NewExcelSheet(&out, []string{"né", "012345678901", "12e4567", "52", "2026-03-01T09:00:00Z", "=1+1"})
	if err != nil || sheet.Flush() != nil {
		t.Fatal("the sheet was not written")
	}
	if want := "\uFEFFné,'012345678901,'12e4567,52,2026-03-01 09:00:00,'=1+1\r\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
