package account

import (
	"math/rand/v2"
	"slices"
	"time"
)

// Size is the number of histories in an account. History n is in account n / Size.
const Size = 10

// Where the account is.
const (
	ID     = "111111111111"
	Region = "eu-west-1"
)

// The account's states. Resources begin in Main, and a split moves some to Split.
const (
	Main  = "main"
	Split = "split"
)

var epoch = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// Start says from when facts are read. The zero Start reads them all.
type Start struct {
	States  time.Time // state versions, plans and decisions
	Records time.Time
}

// Account is a finished simulation.
type Account struct {
	Histories []*History
	Facts     []Fact    // those that are read, in order of time
	Readings  []Reading // one of each state in each hour
	End       time.Time

	seed    uint64
	start   Start
	serials map[string]int
	written map[string]time.Time // when each state last was
}

// Simulate plays an account. The start alters what is read and so what can be known, never what happens.
func Simulate(seed uint64, start Start) *Account {
	a := &Account{seed: seed, start: start, serials: map[string]int{}, written: map[string]time.Time{}}
	for i := range uint64(Size) {
		h := newHistory(a, seed*Size+i)
		h.create()
		a.Histories = append(a.Histories, h)
	}
	a.save(Main, epoch.Add(2*time.Minute))

	random := rand.New(rand.NewPCG(seed, 1))
	decides := random.IntN(5) < 2
	hour := epoch
	for range 2 + random.IntN(5) {
		hour = hour.Add(time.Hour)
		a.each(hour, func(h *History) { h.byHand(0.65) })
		a.each(hour.Add(10*time.Minute), func(h *History) { h.byHand(0.35) })
		if decides && random.IntN(2) == 0 {
			a.each(hour.Add(20*time.Minute), (*History).decide)
		}
		run := pick(random, a.apply, a.apply, a.applyWithoutRefresh, a.refreshOnly, a.plan, a.plan, a.plan, a.split, func(time.Time) {})
		run(hour.Add(30 * time.Minute))
		a.inspect(hour.Add(50 * time.Minute))
	}
	a.End = hour.Add(time.Hour)
	slices.SortStableFunc(a.Facts, func(x, y Fact) int { return x.Time.Compare(y.Time) })
	return a
}

func (a *Account) each(at time.Time, act func(*History)) {
	for _, h := range a.Histories {
		h.now = at
		act(h)
	}
}

func (a *Account) apply(at time.Time)               { a.run(at, true) }
func (a *Account) applyWithoutRefresh(at time.Time) { a.run(at, false) }

// run is an apply. People may make a call after Terraform has made its own and before it writes the state.
func (a *Account) run(at time.Time, refresh bool) {
	a.each(at, func(h *History) {
		h.commit(true)
		if refresh {
			h.note("apply")
			h.refresh()
		} else {
			h.note("apply -refresh=false")
		}
		h.apply()
	})
	a.each(at.Add(90*time.Second), func(h *History) { h.byHand(0.12) })
	a.saveAll(at.Add(2 * time.Minute))
}

func (a *Account) refreshOnly(at time.Time) {
	a.each(at, func(h *History) {
		h.commit(false)
		h.note("apply -refresh-only")
		h.refresh()
	})
	a.saveAll(at.Add(2 * time.Minute))
}

func (a *Account) plan(at time.Time) {
	a.each(at, func(h *History) { h.commit(false) })
	if at.Before(a.start.States) {
		return
	}
	for _, state := range a.states() {
		a.Facts = append(a.Facts, Fact{Time: at, Plan: &Plan{State: state, JSON: planFile(a.in(state), at)}})
	}
	a.each(at, (*History).planned)
}

// split moves some resources and their code to the other state. Either state may be written first.
func (a *Account) split(at time.Time) {
	a.each(at, func(h *History) {
		if h.chance(0.4) && h.stack == Main && h.state != nil && h.code != nil && h.stateLabel == h.label {
			h.stack, h.movedFrom = Split, ""
			h.note("moves to the state %s", Split)
		}
	})
	if len(a.in(Split)) > 0 {
		a.save(Main, at.Add(time.Minute))
		a.save(Split, at.Add(time.Duration(a.seed%3)*time.Minute))
	}
}

func (a *Account) saveAll(at time.Time) {
	for _, state := range a.states() {
		a.save(state, at)
	}
}

func (a *Account) save(state string, at time.Time) {
	a.serials[state]++
	a.written[state] = at
	if at.Before(a.start.States) {
		return
	}
	held := a.in(state)
	code, variables := codeFiles(held)
	a.Facts = append(a.Facts, Fact{Time: at, Version: &Version{
		State: state, JSON: stateFile(held, state, a.serials[state]), Code: code, Variables: variables,
	}})
	for _, h := range held {
		h.saved(at)
	}
}

func (a *Account) states() []string {
	if len(a.in(Split)) == 0 {
		return []string{Main}
	}
	return []string{Main, Split}
}

func (a *Account) in(state string) []*History {
	return slices.DeleteFunc(slices.Clone(a.Histories), func(h *History) bool { return h.stack != state })
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }
