package modules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/modules"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func stage(t *testing.T, store store.Store) *story.Stage {
	t.Helper()
	s := story.New(t, store)
	s.Configure(story.Configuration + `modules: {approved: ["acme/*"]}`)
	return s
}

// firewall is the nth security group, in an approved module.
func firewall(n int) story.Instance {
	return story.Instance(fmt.Sprintf(`{"module":"module.firewall[%d]",`, n)) + story.Group("this", group(n))[1:]
}

func group(n int) string { return fmt.Sprintf("sg-%017d", n) }

func review(t *testing.T, s *story.Stage, now time.Time) *modules.Report {
	t.Helper()
	c := &code.Code{Calls: map[string]code.Call{"firewall": {Source: "acme/firewall/aws", Version: "1.0.0"}}}
	report, err := modules.Review(t.Context(), s.Ledger, s.Config, func(string) *code.Code { return c }, now)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func redesigns(r *modules.Report) []modules.Flag {
	return slices.DeleteFunc(r.Flags, func(f modules.Flag) bool { return !f.Kind.Redesign() })
}

func TestOnlyWhatAppearedLatelyIsNew(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s := stage(t, store)
		s.Save("network", story.At(0), firewall(1), story.Group("moved", group(2)), story.Group("gone", group(9)))
		s.Save("network", story.At(60), firewall(1), firewall(2), firewall(3), story.Group("extra", group(4)))

		r := review(t, s, s.Clock)
		if want := (modules.Counts{ApprovedPinned: 3, Direct: 1}); r.Owners["platform"] != want {
			t.Errorf("got %+v, want %+v", r.Owners, want)
		}
		if want := (modules.Counts{ApprovedPinned: 1, Direct: 1}); r.New.Counts != want || *r.New.ApprovedShare != 0.5 {
			t.Errorf("new: got %+v, want %+v", r.New, want)
		}
		for minute, want := range map[float64]modules.Counts{-1: {}, 30: {ApprovedPinned: 1, Direct: 2}, 60: {ApprovedPinned: 3, Direct: 1}} {
			if got := r.At(story.At(minute)); got != want {
				t.Errorf("at minute %v: got %+v, want %+v", minute, got, want)
			}
		}
		if later := review(t, s, s.Clock.Add(modules.Window)); later.New.ApprovedShare != nil {
			t.Errorf("still new after the window: %+v", later.New)
		}
	})
}

func TestRepeatsCallForARedesign(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s := stage(t, store)
		s.Save("network", story.At(0), firewall(1), firewall(2), firewall(3))
		dev := story.Console("dev")
		s.Play(dev.OpenPort(story.At(10), group(1), 22), dev.OpenPort(story.At(11), group(2), 22))
		if flags := redesigns(review(t, s, s.Clock)); len(flags) > 0 {
			t.Errorf("two findings are flagged: %+v", flags)
		}

		s.Play(dev.OpenPort(story.At(12), group(3), 22))
		for i, f := range s.Findings()[:2] {
			for _, d := range []finding.Decision{
				{Verb: finding.RequestException, By: "dev", Reason: fmt.Sprint("vendor ", i), Scope: finding.TheseChanges, Until: s.Clock.AddDate(0, 0, 7)},
				{Verb: finding.Approve, By: "lead"},
			} {
				d.At, d.Via = s.Clock, "cli"
				if _, _, err := s.Ledger.Decide(t.Context(), f.ID, d, func(_, _ string) bool { return true }); err != nil {
					t.Fatal(err)
				}
			}
		}
		flags := redesigns(review(t, s, s.Clock))
		if len(flags) != 2 || !strings.Contains(flags[0].Summary, "permissions patched after deployment in 3 findings") ||
			!strings.Contains(flags[1].Summary, "2 times, lately for ingress[tcp/22") {
			t.Errorf("got %+v", flags)
		}
		if flags := redesigns(review(t, s, s.Clock.Add(2*modules.Window))); len(flags) > 0 {
			t.Errorf("old findings are flagged: %+v", flags)
		}
	})
}
