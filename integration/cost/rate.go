package cost

import (
	"sync"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/testkit/meter"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// What infra/queues.tf, infra/functions.tf and infra/schedules.tf give the functions.
const (
	ingestConcurrency = 50
	// sealingShare is the part of each hour in which the sealer can read: four fifths of four runs of 14 minutes.
	sealingShare = 4 * 14 * 0.8 / 60
)

// IngestRate gives how many changes of the mix a second the ingest queue's instances take, if each round of calls takes 5 ms.
func (m Mix) IngestRate(t testing.TB) float64 {
	t.Helper()
	d := NewLocal(t, QueueBatch)
	o := deploy(t, d)
	d.Usage()
	d.pace = new(lockstep).layer
	m.work(o, d)
	return ingestConcurrency * d.Usage().Functions["ingest"].Rate(m.Changes())
}

// SealingRate is IngestRate for the sealer. It counts the run that seals some changes, of which a tenth each open a
// finding, and the run that reads them again, less what two runs take when nothing is new.
func SealingRate(t testing.TB, changes int) float64 {
	t.Helper()
	d := NewLocal(t, QueueBatch)
	o := newOrganisation(1, time.Now())
	a := o.accounts[0]
	o.furnish(a, changes/10)
	d.Configure(o.configuration)
	d.Save(a.stateKey(), a.state())
	twoRuns := func() meter.Usage {
		d.Usage()
		d.pace = new(lockstep).layer
		d.Seal()
		d.Seal()
		d.pace = nil
		return d.Usage()
	}
	d.Seal()
	idle := twoRuns()

	var records []string
	run := o.run(a)
	o.tick()
	for n := range changes - len(a.resources) {
		records = append(records, o.alter(run, a.resources[n%len(a.resources)]))
	}
	o.tick()
	for n, r := range a.resources {
		records = append(records, o.alter(o.person(a, n/2), r))
	}
	d.Deliver(records)
	usage := twoRuns()
	usage.Add(idle, -1)

	seals, err := seal.LogOf(d.Ledger(d.now)).Seals(t.Context())
	check(t, err)
	if want := changes + len(a.resources); len(seals) != 1 || seals[0].Entries() < want {
		t.Fatalf("got the seals %+v, want one of %d changes and findings", seals, want)
	}
	return sealingShare * usage.Functions["jobs"].Rate(changes)
}

// lockstep holds calls until none is under way and no more are coming, and then lets them all go. So calls that can overlap
// do, however quick the stand-in is beside the machine. A stall of the machine can only add a round.
type lockstep struct {
	mu       sync.Mutex
	underWay int
	held     []chan struct{}
	timer    *time.Timer
}

const lockstepQuiet = 40 * time.Millisecond

func (l *lockstep) layer(call standin.Call, send standin.Send) standin.Reply {
	released := make(chan struct{})
	l.note(func() { l.held = append(l.held, released) })
	<-released
	defer l.note(func() { l.underWay-- })
	return send(call)
}

func (l *lockstep) note(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
	if l.timer != nil {
		l.timer.Stop()
	}
	l.timer = time.AfterFunc(lockstepQuiet, l.release)
}

func (l *lockstep) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.underWay > 0 {
		return
	}
	for _, released := range l.held {
		close(released)
	}
	l.underWay, l.held = len(l.held), nil
}
