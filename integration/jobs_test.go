//go:build integration

package integration

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

// Where the trail keeps the sample estate's records.
const (
	sampleAccount = "111111111111"
	sampleFolder  = "AWSLogs/" + sampleAccount + "/CloudTrail/" + spokeRegion + "/"
)

func (h *hub) theSweepFindsADroppedEvent(t *testing.T) {
	w := h.newWorld(t, sampleEstate(t))
	w.indexStates()
	at := time.Now().UTC().Add(-30 * time.Minute)
	delivered, dropped := sampleAt(t, "pipeline-apply", at.Add(-5*time.Minute)), sampleAt(t, "console-opens-port", at)
	w.happen(delivered)
	w.work(deployment.Ingest)
	w.putTrailFile(sampleAccount, spokeRegion, delivered, dropped)

	// A first sweep starts from now, so let there have been one an hour ago.
	before := at.Add(-30 * time.Minute)
	check(t, gap.AdvanceSweep(t.Context(), storetest.Open(t, h.cloud, self.Name), gap.SweepMark{
		Account: sampleAccount, Region: spokeRegion, Folder: sampleFolder, FirstSwept: before, Watermark: before,
	}))
	w.runJob("sweep")
	w.work(deployment.Sweep)
	w.drainStream()

	if changes := w.list("changes"); len(changes) != 2 {
		t.Errorf("the ledger has %d changes, want 2", len(changes))
	}
	w.wantThePortAlert()
	if counted := w.droppedEvents(); counted != 1 {
		t.Errorf("DroppedEvents comes to %d, want 1", counted)
	}
}

// droppedEvents adds up the metric that the alarm events-dropped watches.
func (w *world) droppedEvents() (sum int64) {
	for line := range strings.Lines(w.function(deployment.Ingest).Log()) {
		for _, value := range gjson.Get(line, "DroppedEvents").Array() {
			sum += value.Int()
		}
	}
	return sum
}

// putTrailFile delivers the records of one account and region as a trail does, at the time that ageTrailFiles gives.
func (w *world) putTrailFile(account, region string, records ...string) {
	w.t.Helper()
	var file bytes.Buffer
	packer := gzip.NewWriter(&file)
	_, err := fmt.Fprintf(packer, `{"Records":[%s]}`, strings.Join(records, ","))
	check(w.t, errors.Join(err, packer.Close()))
	at := time.Now().UTC().Add(-trailFileAge)
	w.put(trailBucket, fmt.Sprintf("AWSLogs/%s/CloudTrail/%s/%s/%[1]s_CloudTrail_%[2]s_%[4]s_EXAMPLE.json.gz",
		account, region, at.Format("2006/01/02"), at.Format("20060102T1504Z")), file.Bytes())
}

const trailFileAge = 20 * time.Minute

var lastModified = regexp.MustCompile(`<LastModified>[^<]*`)

// ageTrailFiles lists the trail's files as 20 minutes old: the sweep leaves the newest alone.
func ageTrailFiles(call standin.Call, send standin.Send) standin.Reply {
	reply := send(call)
	if strings.Trim(call.Request.URL.Path, "/") == trailBucket {
		delivered := time.Now().UTC().Add(-trailFileAge).Format(time.RFC3339)
		reply.Body = lastModified.ReplaceAll(reply.Body, []byte("<LastModified>"+delivered))
		reply.Header.Del("Content-Length")
	}
	return reply
}

func (h *hub) pollingFindsAStateWhoseEventWasLost(t *testing.T) {
	w := h.newWorld(t, sampleEstate(t))
	w.putStates()
	if lost := w.take(t, self.NameOf(deployment.Index)); len(lost) == 0 {
		t.Fatal("the states sent no event to lose")
	}

	w.runJob("states")
	w.work(deployment.Index)

	w.happen(sample(t, "console-opens-port"))
	w.work(deployment.Ingest)
	if findings := w.list("findings"); len(findings) != 1 || gjson.Get(findings[0], "resource.state").Str != "network" {
		t.Errorf("want one finding, in the state network: %v", findings)
	}
}

func (h *hub) theAlertsJobSendsWhatIsQueued(t *testing.T) {
	w := h.newWorld(t, sampleEstate(t))
	w.indexStates()
	w.happen(sample(t, "console-opens-port"))
	w.work(deployment.Ingest) // and the stream is never read

	for range 2 {
		w.runJob("alerts")
		w.wantThePortAlert()
	}
}
