package ingestfn_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/aws/trailqueue"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func (h *hub) expectRead(when string, want bool) {
	h.t.Helper()
	if got, err := ingest.HasReadRecordOrPlan(h.t.Context(), h.ledger); got != want || err != nil {
		h.t.Errorf("%s: read is %t, with error %v", when, got, err)
	}
}

func TestASkippedRecordOfAFileCountsAsRead(t *testing.T) {
	h := newHub(t)
	h.from("backfill", h.Cloud, h.file("trail/a.json", trailqueue.Sweep))
	h.expectRead("after an empty file", false)
	h.from("backfill", h.Cloud, h.file("trail/b.json", trailqueue.Sweep, h.record("console-read")))
	h.expectRead("after a file with a read", true)
}

func TestAnInstanceNotesOnceThatRecordsAreRead(t *testing.T) {
	h := newHub(t)
	h.from("ingest", h.Cloud, "not an event")
	h.expectRead("after a bad message", false)

	var requests atomic.Int64
	var down atomic.Bool
	watched := h.Cloud.Through(t, func(call standin.Call, send standin.Send) standin.Reply {
		if call.Service == "dynamodb" {
			requests.Add(1)
		}
		if down.Load() {
			return standin.Refuse("ValidationException")(call, send)
		}
		return send(call)
	})
	handle := lambdaenv.Start(h.Deployment, watched, ingestfn.New)
	deliver := func() int64 {
		t.Helper()
		requests.Store(0)
		if failed := h.Deliver(handle, h.Sample("console-read")); failed != nil {
			t.Errorf("%v failed", failed)
		}
		return requests.Load()
	}

	down.Store(true)
	deliver()
	down.Store(false)
	h.expectRead("after the note failed", false)
	deliver()
	h.expectRead("after a read", true)
	if n := deliver(); n != 0 {
		t.Errorf("a later read cost %d requests", n)
	}
	handle = lambdaenv.Start(h.Deployment, watched, ingestfn.New)
	if n := deliver(); n != 4 { // whether watching has begun, whether a record was read, the day's watch, and when the place was first heard
		t.Errorf("another instance's first read cost %d requests", n)
	}
}

func TestEventsAndWholeFilesWatchTheirDays(t *testing.T) {
	h := newHub(t)
	name := func(region string) string {
		return "trail/222222222222_CloudTrail_" + region + "_" + h.when().Format("20060102") + "T1005Z_a1.json"
	}
	h.from("ingest", h.Cloud, h.Sample("console-opens-port"))
	h.from("backfill", h.Cloud, h.file(name("eu-west-2"), trailqueue.Sweep), h.file(name("eu-west-3"), trailqueue.Backfill, `{"eventSource":"s3.amazonaws.com","eventName":"CreateBucket"}`))

	known, err := gap.Read(t.Context(), h.ledger, config.Default(), h.when(), h.when().Add(time.Hour))
	routes := map[gap.Route]string{}
	for _, w := range known.Watches {
		routes[w.By] = w.Region
	}
	if err != nil || len(known.Watches) != 2 || routes[gap.TrailFiles] != "eu-west-2" || routes[gap.Events] == "" {
		t.Errorf("got %+v and error %v, want the days of the event and the empty file", known.Watches, err)
	}
}
