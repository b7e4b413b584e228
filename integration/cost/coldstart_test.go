package cost

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/testkit/lambdatest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// BenchmarkColdStart starts an empty function and ingest in turn, each under a new emulator, which
// starts the process when it is first invoked. It needs aws-lambda-rie.
//
// Each is timed to its reply. Ingest is started twice, and the time inside the SDK's calls, as it logs
// that, is put aside. For verdict-ms the stand-in refuses every call that follows the verdict, so the
// reply comes next. For stored-ms the change is stored and judged again. with-sdk-ms is that run with
// only the stand-in's own time put aside.
func BenchmarkColdStart(b *testing.B) {
	binaries := b.TempDir()
	build := exec.CommandContext(b.Context(), "go", "build", "-buildvcs=false", "-tags", "lambda.norpc", "-ldflags", "-s -w", "-o", binaries,
		"./testdata/empty", "../../functions/ingest")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("build the functions: %v\n%s", err, output)
	}

	d, o := NewLocal(b, 1), newOrganisation(2, time.Now())
	a := o.accounts[0]
	o.furnish(a, resourcesPerState)
	d.Configure(o.configuration)
	d.Save(a.stateKey(), a.state())
	o.tick()
	run := o.run(a)
	d.Deliver([]string{o.issue(run)})

	var empty, verdict, stored, withSDK []time.Duration
	for n := 0; b.Loop(); n++ {
		batch := events.SQSEvent{Records: []events.SQSMessage{{Body: event(o.alter(run, a.resources[n%len(a.resources)]))}}}
		invoke := func(name string, layer standin.Layer) (f *lambdatest.Function, whole, own time.Duration) {
			f = lambdatest.Start(b, filepath.Join(binaries, name), d.cloud.Through(b, standin.Chain(layer, d.mirror.Layer)), d.settings)
			defer f.Stop() // or each start would find the machine fuller than the last
			start := time.Now()
			check(b, f.Invoke(batch, new(events.SQSEventResponse)))
			whole = time.Since(start)
			return f, whole, whole - time.Duration(logged(f, "aws_seconds")*float64(time.Second))
		}
		_, whole, _ := invoke("empty", d.mirror.Layer)
		empty = append(empty, whole)

		var stop afterVerdict
		_, _, own := invoke("ingest", stop.refuse)
		verdict = append(verdict, own)

		d.Usage()
		f, whole, own := invoke("ingest", d.meter.Of("ingest"))
		stored, withSDK = append(stored, own), append(withSDK, whole-d.Usage().Functions["ingest"].Waited)
		if !stop.reached.Load() || logged(f, "new") != 1 {
			b.Fatalf("ingest was not stopped at its verdict, or then stored no change:\n%s", f.Log())
		}
	}
	b.ReportMetric(medianMS(empty), "empty-ms")
	b.ReportMetric(medianMS(verdict), "verdict-ms")
	b.ReportMetric(medianMS(stored), "stored-ms")
	b.ReportMetric(medianMS(withSDK), "with-sdk-ms")
}

// afterVerdict knows a verdict by the first step in storing it, which is to keep its configuration.
type afterVerdict struct{ readClaims, reached atomic.Bool }

func (v *afterVerdict) refuse(call standin.Call, send standin.Send) standin.Reply {
	if bytes.Contains(call.Body, []byte(`"claim#`)) {
		v.readClaims.Store(true)
	}
	if v.reached.Load() || v.readClaims.Load() && bytes.Contains(call.Body, []byte(`"configuration#`)) {
		v.reached.Store(true)
		return standin.Refuse("AccessDeniedException")(call, send)
	}
	return send(call)
}

// logged sums a field over a function's log.
func logged(f *lambdatest.Function, field string) (total float64) {
	for line := range strings.Lines(f.Log()) {
		total += gjson.Get(line, field).Float()
	}
	return total
}

func medianMS(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}
