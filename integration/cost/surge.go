package cost

import (
	"cmp"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/testkit/meter"
)

// PartitionLimit is how many write units a second DynamoDB gives one partition.
const PartitionLimit = 1000

const changesPerSecond = 2000

// A Surge is 2,000 changes a second, in steps of equal length.
//
// One account makes half. They fall to one owner and one state, and nine in ten are by one role in
// two sessions, of which one's AssumeRole record never comes. One person makes the rest by hand.
// Of the other accounts' changes, half are to a role of the same name in each, and a tenth are by hand.
type Surge struct {
	Accounts, Steps int
	Step            time.Duration
}

// A Peak is the busiest partition of one kind.
type Peak struct {
	meter.Partition
	Rate float64 // write units a second
}

// Play gives the busiest partition of each kind, the busiest first. A rate is that of the
// partition's worst step, plus an even share of the work that follows: the states' next versions
// and the seal.
func (s Surge) Play(t testing.TB, d Deployment) []Peak {
	t.Helper()
	perStep := int(changesPerSecond * s.Step / time.Second)
	o := newOrganisation(s.Accounts, time.Now())
	hot, others := o.accounts[0], o.accounts[1:]
	o.furnish(hot, perStep*s.Steps/2)
	d.Configure(o.configuration)
	runs := map[*account]caller{}
	for _, a := range o.accounts {
		o.furnish(a, 3)
		d.Save(a.stateKey(), a.state())
	}
	o.tick()
	hotRuns, hotPerson := []caller{o.run(hot), o.run(hot)}, o.person(hot, 0)
	d.Deliver([]string{o.issue(hotRuns[0])})
	d.Usage()

	rates := map[meter.Partition]float64{}
	start, edits, turn := o.now, 0, 0
	for step := range s.Steps {
		o.now = start.Add(time.Duration(step) * s.Step)
		var records []string
		for n := range perStep {
			a, by, r := hot, hotRuns[o.random.IntN(2)], hot.resources[o.random.IntN(len(hot.resources))]
			if n%2 == 1 {
				a, turn = others[turn%len(others)], turn+1
				if _, ok := runs[a]; !ok {
					runs[a] = o.run(a)
					records = append(records, o.issue(runs[a]))
				}
				by, r = runs[a], a.resources[0]
				if o.random.IntN(2) == 0 {
					r = a.resources[1+o.random.IntN(2)]
				}
			}
			if o.random.IntN(10) == 0 {
				by, edits = hotPerson, edits+1
				if a != hot {
					by = o.person(a, 1+o.random.IntN(100))
				}
			}
			records = append(records, o.alter(by, r))
		}
		d.Deliver(records)
		for partition, units := range d.Usage().Writes {
			rates[partition] = max(rates[partition], units/s.Step.Seconds())
		}
	}

	time.Sleep(time.Until(o.now))
	for _, a := range o.accounts {
		d.Save(a.stateKey(), a.state())
	}
	d.Seal()
	for partition, units := range d.Usage().Writes {
		rates[partition] += units / s.Step.Seconds() / float64(s.Steps)
	}
	wantRecorded(t, d.Ledger(time.Now), perStep*s.Steps-edits, edits)
	return peaks(rates)
}

func peaks(rates map[meter.Partition]float64) []Peak {
	busiest := map[string]Peak{}
	for partition, rate := range rates {
		if rate > busiest[partition.Kind()].Rate {
			busiest[partition.Kind()] = Peak{partition, rate}
		}
	}
	return slices.SortedFunc(maps.Values(busiest), func(a, b Peak) int { return cmp.Or(cmp.Compare(b.Rate, a.Rate), cmp.Compare(a.Kind(), b.Kind())) })
}
