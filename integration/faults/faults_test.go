// Package faults_test runs the functions' handlers while everything around them fails.
// docs/reliability.md describes the run.
package faults_test

import (
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/ledger"
)

const seed = 1

func TestNothingIsLostUnderFaults(t *testing.T) {
	w := newWorld(t, seed, changes)
	h := newHistory(seed, changes, time.Now().UTC().Truncate(time.Minute))
	r := newRun(w)

	r.play(h)
	r.recover(r.events, r.states)
	// The sweep reads every record again, and so could hide what the live path had lost.
	w.checkLedger("before the sweep", w.cleanRun(h.versions, r.delivered))

	r.sweep()
	clean := w.cleanRun(h.versions, h.records)
	w.checkLedger("after the sweep", clean)
	announced, duplicates := w.checkSlack(clean)
	r.checkDeadLetters()

	stored, counted := clean.Changes(ledger.Filter{}), r.dropsNoted(h)
	if len(stored) != changes {
		t.Errorf("%d changes were made, and %d are stored", changes, len(stored))
	}
	if counted != w.faults.of(dropped) {
		t.Errorf("%d changes were dropped, and the sweep counted %d", w.faults.of(dropped), counted)
	}
	for _, f := range everyFault {
		t.Logf("%6d %s", w.faults.of(f), f)
		if w.faults.of(f) == 0 {
			t.Errorf("the run had no %s", f)
		}
	}
	t.Logf("%d changes, %d out of band; %d findings; %d changes announced", changes, outOfBand(stored), len(clean.Findings()), announced)
	t.Logf("%d messages in Slack, %d of them duplicates; %d faults in the window", len(w.Slack.Messages()), duplicates, len(w.inWindow.counts))
	t.Logf("%d drops counted in the ledger, %d in the metric", counted, w.metrics.of(metrics.DroppedEvents))
}
