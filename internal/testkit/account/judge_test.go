package account

import (
	"reflect"
	"slices"
	"testing"
	"time"
)

// handEdited is a history of one kind in which a person has given a setting another value, a minute after creation.
func handEdited(k *kind, name string, by caller) (*History, setting) {
	a := &Account{End: epoch.Add(time.Hour)}
	h := newHistory(a, 0)
	h.kind, h.code, h.ignored, h.exclusive = k, map[string]argument{}, "", false
	h.create()
	h.saved(h.now)
	s := h.where(func(s setting) bool { return s.name == name })[0]
	h.now = minute(1)
	h.write(by, s, h.another(s))
	h.now = minute(2)
	return h, s
}

func minute(n time.Duration) time.Time { return epoch.Add(n * time.Minute) }

// closedAt is a finding of every call that a person made. The zero time leaves it open.
func closedAt(h *History, at time.Time) []Finding {
	f := Finding{OpenedAt: minute(1), ClosedAt: at}
	for _, fact := range h.account.Facts {
		if fact.Call != nil && fact.Call.history == h && !fact.Call.ByPipeline {
			f.EventIDs = append(f.EventIDs, fact.Call.ID)
		}
	}
	return []Finding{f}
}

func TestJudge(t *testing.T) {
	undo := func(h *History, s setting) { h.write(person, s, h.want(s)) }
	apply := func(h *History, _ setting) { h.refresh(); h.apply() }
	wrong, right := Score{Closed: 1, FalseCloses: 1, Unreported: 1}, Score{Closed: 1}
	for name, c := range map[string]struct {
		kind    *kind
		setting string
		then    func(*History, setting)
		closed  time.Time
		want    Score
	}{
		"undone":                    {function, "timeout", undo, minute(2), right},
		"closed before it's undone": {function, "timeout", undo, minute(1), Score{Closed: 1, FalseCloses: 1}},
		"undone and left open":      {function, "timeout", undo, time.Time{}, Score{RepairedButOpen: 1}},
		"left open after a plan": {function, "timeout", func(h *History, s setting) { undo(h, s); h.planned() },
			time.Time{}, Score{RepairedButOpen: 1, OpenAfterPlan: 1}},
		"undone and redone in a second": {function, "timeout", (*History).twice, minute(2), wrong},
		"an apply restores a default":   {function, "timeout", apply, minute(3), right},
		"an apply without refresh":      {function, "timeout", func(h *History, _ setting) { h.apply() }, minute(3), wrong},
		"an apply leaves a policy":      {queue, "policy", apply, minute(3), wrong},
		"an apply leaves an attachment": {role, "attachment.admin", apply, minute(3), wrong},
		"an exclusive resource detaches": {role, "attachment.admin", func(h *History, s setting) { h.exclusive = true; apply(h, s) },
			minute(3), right},
		"the code adopts it": {queue, "policy", func(h *History, s setting) { h.set(s, h.live[s.name]); apply(h, s) }, minute(3), right},
		"redone with no record": {function, "timeout", func(h *History, s setting) { undo(h, s); h.write(unrecorded, s, "60") },
			minute(2), right},
		"redone with no record, and planned": {function, "timeout", func(h *History, s setting) { undo(h, s); h.write(unrecorded, s, "60"); h.planned() },
			minute(2), wrong},
	} {
		t.Run(name, func(t *testing.T) {
			h, s := handEdited(c.kind, c.setting, person)
			c.then(h, s)
			var got Score
			faults := got.Judge(h, closedAt(h, c.closed))
			c.want.Histories, c.want.Findings = 1, 1
			if got != c.want || len(faults) != c.want.FalseCloses+c.want.Unreported {
				t.Errorf("got %s\nwant %s\n%s\n%q", got, c.want, h, faults)
			}
		})
	}
}

func TestDriftNeedsAFindingOnceEvidenceShowsIt(t *testing.T) {
	h, _ := handEdited(function, "timeout", unrecorded)
	for i, step := range []struct {
		act   func()
		needs bool
	}{
		{func() {}, false},
		{h.planned, true},
		{func() { h.closedByHand = h.now }, false},
		{h.planned, true},
	} {
		h.tick()
		step.act()
		if faults := new(Score).Judge(h, nil); len(faults) > 0 != step.needs {
			t.Errorf("step %d: faults are %q", i, faults)
		}
	}
}

func TestALateStartOnlyLeavesFactsOut(t *testing.T) {
	printed := func(a *Account) (facts []string) {
		for _, f := range a.Facts {
			switch {
			case f.Call != nil:
				facts = append(facts, f.Call.ID+f.Call.Request)
			case f.Version != nil:
				facts = append(facts, string(slices.Concat(f.Version.JSON, f.Version.Code, f.Version.Variables)))
			case f.Plan != nil:
				facts = append(facts, string(f.Plan.JSON))
			}
		}
		return facts
	}
	for seed := range uint64(20) {
		a := Simulate(seed, Start{})
		start, _ := a.LateStart()
		all := printed(a)
		for _, fact := range printed(Simulate(seed, start)) {
			if !slices.Contains(all, fact) {
				t.Fatalf("account %d: only the late start has %s", seed, fact)
			}
		}
	}
}

func TestAShuffleDeliversEveryFactAndNoneEarly(t *testing.T) {
	for seed := range uint64(20) {
		a := Simulate(seed, Start{})
		want, got := map[Fact]bool{}, map[Fact]bool{}
		for _, f := range a.Facts {
			want[f] = true
		}
		for _, d := range a.Shuffled() {
			for _, f := range d.Facts {
				got[f] = true
				if f.Time.After(d.Clock) {
					t.Fatalf("account %d: a fact of %s comes at %s", seed, f.Time, d.Clock)
				}
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("account %d: %d of %d facts are delivered", seed, len(got), len(want))
		}
	}
}

func TestAPlanShowsNothingOfAResourceThatIsMadeLaterUnderAnotherID(t *testing.T) {
	for k, falseCloses := range map[*kind]int{group: 0, function: 1} {
		h, s := handEdited(k, defaultTag, unrecorded)
		h.delete(unrecorded)
		h.planned()
		h.now = minute(3)
		h.refresh()
		h.apply()
		h.write(person, s, h.another(s))
		var got Score
		got.Judge(h, []Finding{{OpenedAt: minute(2), ClosedAt: minute(4)}})
		if got.FalseCloses != falseCloses || got.Unreported != 1 {
			t.Errorf("%s: got %s, want %d false closes and the edit unreported\n%s", k.terraform, got, falseCloses, h)
		}
	}
}
