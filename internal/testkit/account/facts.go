package account

import (
	"math/rand/v2"
	"slices"
	"time"
)

// Fact is one thing that the account emits. Exactly one of its pointers is set.
type Fact struct {
	Time     time.Time
	Call     *Call
	Version  *Version
	Plan     *Plan
	Decision *Decision
}

// Call is what CloudTrail records of a write.
type Call struct {
	ID, Region, Service, Name string
	Request, Response         string // JSON; the response may be empty
	Error                     string
	ByPipeline                bool

	history *History
}

// Version is a state file, and the code and the tfvars that stood beside it.
type Version struct {
	State                 string
	JSON, Code, Variables []byte
}

// Plan is the output of terraform show -json for a refreshed plan.
type Plan struct {
	State string
	JSON  []byte
}

// Decision closes or acknowledges whatever findings of a resource are not reconciled.
type Decision struct {
	History *History
	Close   bool
}

// Delivery is facts that arrive one after another while the clock stands at a time.
type Delivery struct {
	Clock time.Time
	Facts []Fact
}

// InOrder delivers each fact once, as it happens.
func (a *Account) InOrder() []Delivery {
	var all []Delivery
	for _, f := range a.Facts {
		if len(all) == 0 || !all[len(all)-1].Clock.Equal(f.Time) {
			all = append(all, Delivery{Clock: f.Time})
		}
		last := &all[len(all)-1]
		last.Facts = append(last.Facts, f)
	}
	return all
}

// Shuffled delivers the facts late, in any order, and some of them twice. Only a decision keeps its
// time, and it follows the earlier facts that bear on its resource.
func (a *Account) Shuffled() []Delivery {
	random := rand.New(rand.NewPCG(a.seed, 2))
	decisions := slices.DeleteFunc(a.InOrder(), func(d Delivery) bool { return d.Facts[0].Decision == nil })
	decisions = append(decisions, Delivery{Clock: a.End})
	before := make([][]Fact, len(decisions))
	for _, f := range a.Facts {
		if f.Decision != nil {
			continue
		}
		first := slices.IndexFunc(decisions, func(d Delivery) bool { return d.Clock.After(f.Time) })
		last := first
		for last < len(decisions)-1 && !slices.ContainsFunc(decisions[last].Facts, f.bearsOn) {
			last++
		}
		i := first + random.IntN(last-first+1)
		before[i] = append(before[i], f)
		if random.IntN(5) == 0 {
			i += random.IntN(len(decisions) - i)
			before[i] = append(before[i], f)
		}
	}
	for i, facts := range before {
		random.Shuffle(len(facts), func(x, y int) { facts[x], facts[y] = facts[y], facts[x] })
		decisions[i].Facts = append(facts, decisions[i].Facts...)
	}
	return decisions
}

func (f Fact) bearsOn(decision Fact) bool {
	return f.Call == nil || f.Call.history == decision.Decision.History
}

// LateStart picks a later state version to begin with, and either all the records or those from
// some time on. It reports false if no state was written after the first.
func (a *Account) LateStart() (Start, bool) {
	var hours []time.Time
	for _, f := range a.Facts {
		if f.Version != nil && f.Time.Sub(epoch) > time.Hour {
			hours = append(hours, f.Time.Truncate(time.Hour))
		}
	}
	if len(hours) == 0 {
		return Start{}, false
	}
	random := rand.New(rand.NewPCG(a.seed, 3))
	start := Start{States: pick(random, hours...).Add(30 * time.Minute)}
	if random.IntN(2) == 0 {
		start.Records = epoch.Add(time.Duration(1+random.IntN(int(start.States.Sub(epoch).Minutes())+5)) * time.Minute)
	}
	return start, true
}
