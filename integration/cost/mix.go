package cost

import (
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/testkit/meter"
)

// Budget is the most that a million changes of the Everyday mix may cost, in dollars.
const Budget = 15

// A Deployment is a hub whose functions are metered. Each method returns once the work is done.
type Deployment interface {
	// Configure replaces the configuration with one for the bucket that holds the states.
	Configure(func(bucket string) []byte)
	// Save writes a state, and has it indexed.
	Save(key string, state []byte)
	// Deliver takes records through the queue into the ledger, and sends their alerts.
	Deliver(records []string)
	// Sweep has a trail file of the records read.
	Sweep(records []string)
	// Seal runs the job.
	Seal()
	// Ledger opens the ledger through the meter.
	Ledger(now func() time.Time) *ledger.Ledger
	// Usage gives what was used since it was last called.
	Usage() meter.Usage
}

// A Mix is an organisation's work. Each apply has its own session, alters 18 of the 50 resources
// in a state, and saves the state.
type Mix struct {
	Applies int
	// Edits are made in the console. Each opens a finding, and two share a message.
	Edits int
	// Sessions are AssumeRole records that no change follows.
	Sessions int
}

const (
	accounts          = 2
	changesPerApply   = 18
	resourcesPerState = 50
)

// Everyday is 100 changes: 90 by the pipeline and 10 by hand, with 25 AssumeRole records.
var Everyday = Mix{Applies: 5, Edits: 10, Sessions: 20}

// Changes is how many the mix makes.
func (m Mix) Changes() int { return m.Applies*changesPerApply + m.Edits }

// Play gives what the mix uses before any other job reads it: its records are recorded, alerted, swept
// and sealed, and their sessions are forgotten. The deployment's own start is left out.
func (m Mix) Play(t testing.TB, d Deployment) meter.Usage {
	t.Helper()
	o := deploy(t, d)
	d.Usage()
	m.work(o, d)
	d.Seal()
	d.Seal() // each run reads the last one's hour again
	later := d.Ledger(func() time.Time { return time.Now().AddDate(0, 1, 0) })
	check(t, later.ForgetSessions(t.Context()))
	usage := d.Usage()
	wantRecorded(t, later, m.Applies*changesPerApply, m.Edits)
	return usage
}

// deploy gives an organisation of two accounts, whose states are indexed and whose events are forwarded.
func deploy(t testing.TB, d Deployment) *organisation {
	t.Helper()
	o := newOrganisation(accounts, time.Now())
	d.Configure(o.configuration)
	forwarded := gap.Earliest{}
	for _, a := range o.accounts {
		o.furnish(a, resourcesPerState)
		d.Save(a.stateKey(), a.state())
		for _, region := range []string{"eu-west-1", "us-east-1"} {
			forwarded.Add(gap.Place{Account: a.id, Region: region}, o.now.Add(-time.Hour))
		}
	}
	check(t, gap.NoteHeard(t.Context(), d.Ledger(time.Now).Store, forwarded))
	return o
}

// work has the mix's records recorded, alerted and swept.
func (m Mix) work(o *organisation, d Deployment) {
	o.tick()
	var trail []string
	deliver := func(records []string) {
		d.Deliver(records)
		trail = append(trail, records...)
	}
	for n := range m.Applies {
		a := o.accounts[n%len(o.accounts)]
		run := o.run(a)
		records := []string{o.issue(run)}
		for _, i := range o.random.Perm(len(a.resources))[:changesPerApply] {
			records = append(records, o.alter(run, a.resources[i]))
		}
		deliver(records)
		o.tick()
		d.Save(a.stateKey(), a.state())
	}
	o.tick()
	for n := range m.Edits { // one at a time, as a person works
		a := o.accounts[n/2%len(o.accounts)]
		deliver([]string{o.alter(o.person(a, n/2), a.resources[n])})
	}
	var sessions []string
	for range m.Sessions {
		sessions = append(sessions, o.issue(o.run(o.accounts[0])))
	}
	deliver(sessions)

	d.Sweep(trail)
}

// tick waits for the next second. S3 dates a state by the real clock, so the records must keep to it.
func (o *organisation) tick() {
	o.now = time.Now().UTC().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(o.now))
}

// wantRecorded makes sure that what was metered was the whole job.
func wantRecorded(t testing.TB, l *ledger.Ledger, applied, edited int) {
	t.Helper()
	joined := map[origin.Origin]int{}
	for change, err := range l.Changes(t.Context(), ledger.Filter{}) {
		check(t, err)
		if isJoined(change) {
			joined[change.Origin]++
		}
	}
	unsent, _, err := l.Outbox(outbox.Slack).Backlog(t.Context())
	check(t, err)
	if joined[origin.Pipeline] != applied || joined[origin.Console] != edited || unsent > 0 {
		t.Fatalf("joined to a state: %v, want %d by the pipeline and %d from the console; %d alerts are unsent", joined, applied, edited, unsent)
	}
}

func isJoined(c *judge.Change) bool { return len(c.Resources) > 0 && c.Resources[0].Address != "" }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
