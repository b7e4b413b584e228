package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/view"
)

// coverageRows is how much of each list is printed without --all.
const coverageRows = 10

type coverageScreen struct {
	*report
	all bool
}

// WriteCoverage writes a measurement: each list in full if all is set. ledger says whether findings were read.
func WriteCoverage(out *text.Screen, r *coverage.Result, all, ledger bool) error {
	s := coverageScreen{&report{screen: out}, all}
	s.headline(r, ledger)
	s.groups("AT STAKE", r.ByStake)
	s.groups("ACCOUNT", r.ByAccount)
	s.groups("REGION", r.ByRegion)
	s.groups("OWNER", r.ByOwner)
	s.groups("SERVICE", r.ByService)
	ungoverned := slices.DeleteFunc(slices.Clone(r.Places), func(p coverage.Place) bool { return p.Ungoverned == "" })
	coverageList(s, "Ungoverned", len(ungoverned), coverage.List[coverage.Place](slices.Values(ungoverned)), func(p coverage.Place) (string, string) {
		return p.Account + " " + cmp.Or(p.Region, "global") + ": " + p.Ungoverned, ""
	})
	coverageList(s, "Live but in no state", r.Total.Unmanaged, r.Ranked(), unmanagedLines)
	coverageList(s, "Excluded", r.Total.Excluded, r.Resources(coverage.Excluded), func(it coverage.Item) (string, string) { return it.ARN, it.Reason })
	for _, kind := range coverage.Kinds() {
		coverageList(s, kind.Title(), r.Disagreed[kind], r.Disagreements(kind), func(d coverage.Disagreement) (string, string) {
			return cmp.Or(strings.TrimSpace(d.State+" "+d.Address), d.ARN), d.Detail
		})
	}
	return s.done()
}

func (s coverageScreen) headline(r *coverage.Result, ledger bool) {
	t := r.Total
	say := func(style text.Style, format string, args ...any) {
		s.screen.Print(style, "", "", fmt.Sprintf(format, args...))
	}
	if t.Coverage == nil {
		say(text.Bold, "The inventory has nothing for Terraform to manage.")
	} else {
		say(text.Bold, "Terraform manages %d of %s: %s.", t.Managed, text.Count(t.Managed+t.Unmanaged, "live resource"), coverageShare(t.Coverage))
		if ledger {
			say(text.Bold, "Effective coverage, without the %d with an open or excepted finding, is %s.", t.Drifted, coverageShare(t.Effective))
		} else {
			say(text.Plain, "There is no ledger, so effective coverage knows of no finding.")
		}
	}
	say(text.Plain, "Not counted: %d child, %d AWS default, %d of another tool, %d excluded.", t.Child, t.AWSDefault, t.OtherTool, t.Excluded)
	if n := r.Unowned.Managed + r.Unowned.Unmanaged; n > 0 {
		say(text.Plain, "With no clear owner: %s, listed under the default owner if there is one.", text.Count(n, "resource"))
	}
	for _, account := range r.UnlistedAccounts() {
		say(text.Yellow, "The inventory lacks account %s, where the states hold %s. No figure covers it.", account, text.Count(r.Unlisted[account], "resource"))
	}
	if r.Partial != "" {
		say(text.Yellow, "The inventory is partial, so nothing is called gone and no snapshot is stored.")
	}
	say(text.Faint, "%s", r.Blind)
}

func coverageShare(share *float64) string {
	if share == nil {
		return "-"
	}
	return text.Percent(*share)
}

// groups prints the groups with the most out of line first.
func (s coverageScreen) groups(title string, groups map[string]coverage.Figures) {
	names := slices.SortedFunc(maps.Keys(groups), func(a, b string) int {
		return cmp.Or(groups[b].Unmanaged+groups[b].Drifted-groups[a].Unmanaged-groups[a].Drifted, cmp.Compare(a, b))
	})
	var rows []table.Row
	for _, name := range names[:s.shown(len(names))] {
		f := groups[name]
		cells := []table.Cell{{Text: name}, {Text: coverageShare(f.Coverage)}, {Text: coverageShare(f.Effective)}}
		rows = append(rows, table.Row{Cells: append(cells, numbers(f.Managed, f.Unmanaged, f.Excluded)...)})
	}
	s.tableApart([]string{fmt.Sprintf("%-14s", title), "DECLARED", "EFFECTIVE", "MANAGED", "UNMANAGED", "EXCLUDED"}, rows)
	s.rest("", len(names))
}

func (s coverageScreen) shown(n int) int {
	if s.all {
		return n
	}
	return min(n, coverageRows)
}

func (s coverageScreen) rest(indent string, n int) {
	if more := n - s.shown(n); more > 0 {
		s.screen.Print(text.Faint, indent, indent, fmt.Sprintf("and %d more: --all prints them", more))
	}
}

func coverageList[T any](s coverageScreen, title string, length int, list coverage.List[T], lines func(T) (name, detail string)) {
	if length == 0 {
		return
	}
	s.heading(fmt.Sprintf("%s (%d)", title, length))
	left := s.shown(length)
	for entry := range list {
		name, detail := lines(entry)
		s.screen.Print(text.Address, "  ", "  ", name)
		if detail != "" {
			s.screen.Print(text.Plain, "    ", "    ", detail)
		}
		left--
		if left == 0 {
			break
		}
	}
	s.rest("  ", length)
}

func unmanagedLines(it coverage.Item) (name, detail string) {
	facts := []string{string(it.Stake), view.Owner(it.Owner, it.Unowned)}
	if !it.Created.IsZero() {
		facts = append(facts, "created by "+it.Creator+" on "+it.Created.Format(time.DateOnly))
	}
	if it.OpenFinding {
		facts = append(facts, "open finding")
	}
	if it.Decision != nil {
		facts = append(facts, "decision: "+string(it.Decision.Way))
	}
	return cmp.Or(it.ARN, it.Service+" "+it.Type+" "+it.ID), strings.Join(facts, ", ")
}
