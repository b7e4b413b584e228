package indexfn_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/lambda/indexfn"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func TestPlansInTheInboxAreEvidence(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	index := lambdaenv.Start(d, d.Cloud, indexfn.New)
	put := func(key string, data []byte) string {
		return fmt.Sprintf(notification, d.Bucket, key, d.Put(key, data))
	}
	plan := func(at time.Time, complete bool) []byte {
		return fmt.Appendf(nil, `{"format_version":"1.2","timestamp":%q,"complete":%t,
			"resource_drift":[{"address":"module.web.aws_security_group.this","mode":"managed","change":{"actions":["delete"]}}],
			"resource_changes":[{"address":"module.web.aws_security_group.this","mode":"managed","change":{"actions":["create"]}}]}`,
			at.Format(time.RFC3339), complete)
	}
	state, now := d.File("states/network.tfstate"), time.Now().Add(time.Minute)

	failed := d.Deliver(index,
		put("states/network.tfstate", state),
		put("plans/network/targeted.json", plan(now, false)),
		put("plans/network/future.json", plan(now.Add(time.Hour), true)),
		put("plans/network/state.json", state),
		put("plans/netwrok/1.json", plan(now, true)),
		put("plans/1.json", plan(now, true)))
	if !slices.Equal(failed, []string{"3", "4", "5"}) || len(d.Findings()) != 0 {
		t.Fatalf("messages %v failed, and there are %d findings", failed, len(d.Findings()))
	}
	message := put("plans/network/1.json", plan(now, true))
	for range 2 {
		if failed := d.Deliver(index, message); len(failed) != 0 || len(d.Findings()) != 1 {
			t.Fatalf("messages %v failed, and there are %d findings", failed, len(d.Findings()))
		}
	}
}
