// Package faults_test runs the functions' handlers while everything around them fails.
// docs/reliability.md describes the run.
package faults_test

import (
	"flag"
	"testing"

	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/ledger"
)

// fewestChanges leaves room for those of the simulated accounts.
const fewestChanges = 400

var (
	seed    = flag.Uint64("faults.seed", 1, "the seed of the history and of the faults")
	changes = flag.Int("faults.changes", fewestChanges, "how many changes the history has")
	showLog = flag.Bool("faults.log", false, "show the functions' log")
)

func TestNothingIsLostUnderFaults(t *testing.T) {
	if *changes < fewestChanges {
		t.Fatalf("a run needs %d changes or more", fewestChanges)
	}
	r := newRun(t, newHistory(*seed, *changes))

	r.play()
	r.recover(r.live()...)
	// The sweep reads every record again, and so could hide what the live path had lost.
	r.checkLedger("before the sweep", r.cleanRun(r.undropped()))

	r.sweep()
	clean := r.cleanRun(r.facts)
	r.checkLedger("after the sweep", clean)
	r.checkAccounts()
	r.checkReconfigured()
	r.checkLookups()
	announced, duplicates := r.checkSlack(clean)
	r.checkHandovers(clean)
	r.checkWebhook()
	r.checkTeams()
	r.checkDeadLetters()

	stored, counted := clean.Changes(ledger.Filter{}), r.dropsNoted(r.history)
	if len(stored) != *changes {
		t.Errorf("%d changes were made, and %d are stored", *changes, len(stored))
	}
	if counted != r.faults.of(dropped) {
		t.Errorf("%d changes were dropped, and the sweep counted %d", r.faults.of(dropped), counted)
	}
	for _, f := range everyFault {
		t.Logf("%6d %s", r.faults.of(f), f)
		if r.faults.of(f) == 0 {
			t.Errorf("the run had no %s", f)
		}
	}
	t.Logf("%d changes, %d out of band; %d findings; %d changes announced", len(stored), outOfBand(stored), len(clean.Findings()), announced)
	t.Logf("%d messages in Slack, %d of them duplicates; %d faults in the window", len(r.Slack.Messages()), duplicates, len(r.inWindow.counts))
	t.Logf("%d drops counted in the ledger, %d in the metric", counted, r.metrics.of(metrics.DroppedEvents))
}
