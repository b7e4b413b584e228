package inspectfn_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/app/inspectjob"
)

func TestABurstMakesOneReadingAfterAPause(t *testing.T) {
	w := newWorld(t)
	for _, days := range []int{60, 90, 120} {
		w.edit("a", days)
		w.wait(20 * time.Second)
	}
	w.wantReadings()
	w.wait(15 * time.Second)
	w.wantReadings("shop: a")

	// The finding is written again, as a reading that proves nothing may do.
	w.stream()
	w.wait(time.Minute)
	w.wantReadings()

	w.edit("a", 150)
	w.edit("b", 150)
	w.wait(time.Minute)
	w.wantReadings("shop: a b")
}

func TestAStateFailsAloneAndItsRequestsCanBeMadeAgain(t *testing.T) {
	w := newWorld(t)
	w.onRead = failIn("shop")
	w.edit("a", 60)
	w.edit("d", 60)
	if failed := w.wait(time.Minute); failed != 1 {
		t.Errorf("%d messages failed, want 1", failed)
	}
	w.wantReadings("shop: a", "web: d")

	w.onRead = nil
	w.check(w.run(t.Context(), inspectjob.Unread))
	w.wait(time.Second)
	w.wantReadings("shop: a")
}

func failIn(broken string) func(string) error {
	return func(state string) error {
		if state == broken {
			return errors.New("the state is newer than the provider")
		}
		return nil
	}
}

func TestOpenFindingsAreReadOnceADay(t *testing.T) {
	w := newWorld(t)
	w.onRead = failIn("shop")
	w.edit("b", 60)
	w.edit("e", 60)
	for range 2 {
		w.Skip(24 * time.Hour)
		w.check(w.run(t.Context(), inspectjob.Rounds))
		w.wantReadings("shop: b", "web: e")
		w.check(w.run(t.Context(), inspectjob.Rounds))
		w.wantReadings()
	}
}

func TestWholeStatesAreReadAtTheirRateFromWhereTheLastRunStopped(t *testing.T) {
	w := newWorld(t)
	w.Settings["DRIFTLEDGER_STATE_READS"] = "2"
	for _, want := range [][]string{{"shop: a b"}, {"shop: c", "web: d"}, {"web: e"}} {
		w.Skip(24 * time.Hour) // a new day does not begin again a round that has not ended
		w.start()
		w.check(w.run(t.Context(), inspectjob.Rounds))
		w.wantReadings(want...)
	}
}

func TestARoundWaitsForARunWithTimeAndGoesPastAStateThatKillsIt(t *testing.T) {
	w := newWorld(t)
	w.edit("a", 60)
	w.edit("d", 60)
	late, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	w.check(w.run(late, inspectjob.Rounds))
	w.wantReadings()

	killed, kill := context.WithCancel(t.Context())
	defer kill()
	w.onRead = func(string) error { kill(); return killed.Err() }
	if err := w.run(killed, inspectjob.Rounds); err == nil {
		t.Error("the run that was killed did not fail")
	}
	w.wantReadings("shop: a")

	w.onRead = nil
	w.check(w.run(t.Context(), inspectjob.Rounds)) // for all that this one knows, that one is still at work
	w.wantReadings()
	w.Skip(5 * time.Minute)
	w.check(w.run(t.Context(), inspectjob.Rounds))
	w.wantReadings("web: d")
}

func TestAProviderWithAnotherHashIsNeverRun(t *testing.T) {
	w := newWorld(t)
	w.putProvider("something else")
	w.edit("a", 60)
	if failed := w.wait(time.Minute); failed != 1 {
		t.Errorf("%d messages failed, want 1", failed)
	}
	if err := w.run(t.Context(), inspectjob.Rounds); err == nil || !strings.Contains(err.Error(), "not the "+w.pack.SHA256) {
		t.Errorf("the round's error is %v", err)
	}
	w.wantReadings()
	if left, err := os.ReadDir(w.Settings["TMPDIR"]); err != nil || len(left) > 0 {
		t.Errorf("it left %v, %v", left, err)
	}

	w.putProvider("the provider")
	w.check(w.run(t.Context(), inspectjob.Rounds))
	w.wantReadings("shop: a")
}
