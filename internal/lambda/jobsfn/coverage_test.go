package jobsfn_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func TestCoverageKeepsOneSnapshotADayAndNoneOfAFailedListing(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	d.Skip(time.Until(time.Now().Truncate(24 * time.Hour).Add(27 * time.Hour)))
	run := func(tagging standin.Layer) error {
		_, err := lambdaenv.Start(d, d.Cloud.Through(t, standin.On(tagging, "GetResources")), jobsfn.New)(t.Context(), jobsfn.Event{Job: "coverage"})
		return err
	}
	oneBucket := func(standin.Call, standin.Send) standin.Reply {
		return standin.JSON(http.StatusOK, jsontext.Value(`{"ResourceTagMappingList": [{"ResourceARN": "arn:aws:s3:::by-hand", "Tags": []}]}`))
	}
	if err := run(oneBucket); err == nil || !strings.Contains(err.Error(), "DRIFTLEDGER_INVENTORY") {
		t.Errorf("with no source: %v", err)
	}
	d.Settings["DRIFTLEDGER_INVENTORY"] = "tagging"
	must(t, run(oneBucket))
	must(t, run(oneBucket))
	d.Skip(24 * time.Hour)
	if run(standin.Refuse("AccessDeniedException")) == nil {
		t.Error("the job hid a refusal")
	}

	rt := lambdaenv.Start(d, d.Cloud, func(rt *lambda.Runtime) (*lambda.Runtime, error) { return rt, nil })
	snapshots, err := coverage.Snapshots(t.Context(), rt.Ledger, time.Now())
	must(t, err)
	if len(snapshots) != 1 || snapshots[0].Total.Unmanaged != 1 {
		t.Errorf("want one snapshot of one unmanaged resource: %+v", snapshots)
	}
}

func TestAPartialOrEmptyInventoryLeavesTheDaysSnapshot(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	d.Skip(time.Until(time.Now().Truncate(24 * time.Hour).Add(27 * time.Hour)))
	const bucket = `"arn:aws:s3:::by-hand"`
	for _, listing := range []struct{ source, reply string }{
		{"tagging", `{"ResourceTagMappingList": [{"ResourceARN": ` + bucket + `}, {"ResourceARN": "arn:aws:s3:::another"}]}`},
		{"tagging", `{"ResourceTagMappingList": []}`},
		{"resource-explorer", `{"Indexes": [], "Resources": [{"Arn": ` + bucket + `}]}`}, // no aggregator index
	} {
		d.Settings["DRIFTLEDGER_INVENTORY"] = listing.source
		cloud := d.Cloud.Through(t, func(call standin.Call, send standin.Send) standin.Reply {
			if call.Operation == "GetResources" || strings.HasPrefix(call.Request.URL.Path, "/List") {
				return standin.JSON(http.StatusOK, jsontext.Value(listing.reply))
			}
			return send(call)
		})
		_, err := lambdaenv.Start(d, cloud, jobsfn.New)(t.Context(), jobsfn.Event{Job: "coverage"})
		must(t, err)
	}
	rt := lambdaenv.Start(d, d.Cloud, func(rt *lambda.Runtime) (*lambda.Runtime, error) { return rt, nil })
	snapshots, err := coverage.Snapshots(t.Context(), rt.Ledger, time.Now())
	must(t, err)
	if len(snapshots) != 1 || snapshots[0].Total.Unmanaged != 2 {
		t.Errorf("want the whole snapshot, of two unmanaged resources: %+v", snapshots)
	}
}
