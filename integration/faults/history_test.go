package faults_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/testkit/account"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const (
	historySpan      = 7 * time.Hour // as long as a simulated account lasts
	versionsPerState = 4
	changesPerRun    = 40 // of a pipeline, under one session
	hotGroup         = "sg-0000000000000beef"

	lateBy    = 2 // rounds
	dropEvery = 47
)

// A history is all that happened in an estate: to some simulated accounts, whose truth is known, to two busy states,
// and to a few resources that move between teams.
type history struct {
	start    time.Time
	facts    []*fact // oldest first
	accounts []*account.Account
	// simulatedStates names the accounts' states.
	simulatedStates []string
	// appRuns is how often the apps pipeline ran.
	appRuns int
}

// A fact is one thing that happened. Just one of the five fields after its time is set.
type fact struct {
	at       time.Time
	record   *cloudtrail.Record // a change, or the session that made one
	version  *version
	plan     *account.Plan
	reading  *account.Reading
	decision *account.Decision

	account *account.Account // the simulated one that it is of, if any
	late    int              // rounds
	dropped bool             // by EventBridge

	// Once it has happened: the message that tells of it, and where that goes.
	message string
	queue   *queue
}

type version struct {
	state  string
	file   []byte
	code   map[string][]byte // by file name
	loaded tenure.Version
}

func isSession(r *cloudtrail.Record) bool { return r.Name == "AssumeRole" }

func recordsOf(facts []*fact) (records []*cloudtrail.Record) {
	for _, f := range facts {
		if f.record != nil {
			records = append(records, f.record)
		}
	}
	return records
}

func newHistory(seed uint64, changes int) *history {
	h := &history{start: story.At(0)}
	for n := range uint64(3 + changes/2000) {
		h.addAccount(account.Simulate(seed*1000+n, account.Start{}))
	}
	h.addRoleChanges()
	h.addMoves()
	h.addBusyStates(seed, changes-len(recordsOf(h.facts)))
	slices.SortStableFunc(h.facts, func(a, b *fact) int { return a.at.Compare(b.at) })
	h.chooseLateAndDropped()
	return h
}

// chooseLateAndDropped makes every session late, and two in three of all that is no record.
// It drops no record that a later decision may rest on.
func (h *history) chooseLateAndDropped() {
	decidedLater := map[*account.Account]bool{}
	for i, f := range slices.Backward(h.facts) {
		switch {
		case f.decision != nil:
			decidedLater[f.account] = true
		case f.record == nil:
			f.late = i % 3 * lateBy / 2
		case isSession(f.record):
			f.late = lateBy
		default:
			f.dropped = i%dropEvery == 0 && f.record.ErrorCode == "" && !decidedLater[f.account]
		}
	}
}

func (h *history) between(since, before time.Time) []*fact {
	return slices.DeleteFunc(slices.Clone(h.facts), func(f *fact) bool { return f.at.Before(since) || !f.at.Before(before) })
}

func (h *history) undropped() []*fact {
	return slices.DeleteFunc(slices.Clone(h.facts), func(f *fact) bool { return f.dropped })
}

func (h *history) addRecord(r *cloudtrail.Record) {
	h.facts = append(h.facts, &fact{at: r.Time, record: r})
}

func groupID(n int) string  { return fmt.Sprintf("sg-%017x", 1<<64-1<<20+uint64(n)) }
func logsName(n int) string { return fmt.Sprintf("/shop/service-%d", n) }

// addBusyStates has the pipelines make about nine changes in ten. People make the rest, in the console
// or with a pipeline's role, and a quarter of their console edits are to one security group.
func (h *history) addBusyStates(seed uint64, changes int) {
	random, resources := rand.New(rand.NewPCG(seed, 1)), 1+changes/20
	people := []story.Caller{story.Console("dana@example.com"), story.Console("lee@example.com"), story.Console("sam@example.com")}
	h.appRuns = 1 + changes/changesPerRun
	for n := range changes {
		at := h.start.Add(historySpan / time.Duration(changes) * time.Duration(n)).Truncate(time.Second)
		run, resource, port := n/changesPerRun, random.IntN(resources), 1024+n%60_000
		person, infra := people[random.IntN(len(people))], story.Pipeline("infra-apply", fmt.Sprintf("ASIAINFRA%d", run))
		borrowed := story.Pipeline("infra-apply", fmt.Sprintf("ASIABORROWED%d", n))
		switch draw := random.IntN(100); {
		case n%50 == 0: // only the session shows that this is not the pipeline
			h.addRecord(person.Assume(at, borrowed))
			h.addRecord(borrowed.OpenPort(at, groupID(resource), port))
		case draw < 2:
			h.addRecord(person.OpenPort(at, hotGroup, port))
		case draw < 5:
			h.addRecord(person.OpenPort(at, groupID(resource), port))
		case draw < 7:
			h.addRecord(person.Retain(at, logsName(resource), port))
		case draw < 8:
			h.addRecord(person.CreateLogs(at, fmt.Sprintf("/scratch/%d", n), "payments"))
		case draw < 9:
			h.addRecord(infra.ClosePort(at, hotGroup, port))
		case draw < 55:
			h.addRecord(infra.OpenPort(at, groupID(resource), port))
		default:
			h.addRecord(appRun(run).Retain(at, logsName(resource), port))
		}
	}
	for n := range versionsPerState {
		h.addVersions(n, resources)
	}
}

// addVersions writes both states. Each version moves a few resources to new addresses.
func (h *history) addVersions(n, resources int) {
	groups, logs := []story.Instance{story.Group("hot", hotGroup)}, []story.Instance(nil)
	for i := range resources {
		name := fmt.Sprintf("r%d", i)
		if i%15 < n {
			name += "_moved"
		}
		groups, logs = append(groups, story.Group(name, groupID(i))), append(logs, story.Logs(name, logsName(i), 30))
	}
	at := h.start.Add(historySpan / versionsPerState * time.Duration(n))
	h.facts = append(h.facts,
		&fact{at: at, version: &version{state: "network", file: []byte(story.StateFile(int64(n+1), groups...))}},
		&fact{at: at, version: &version{state: "shop", file: []byte(story.StateFile(int64(n+1), logs...))}},
	)
}
