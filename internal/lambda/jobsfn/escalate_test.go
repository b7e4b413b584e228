package jobsfn_test

import (
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func TestAnOverdueFindingIsEscalatedOnce(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	d.Deliver(lambdaenv.Start(d, d.Cloud, ingestfn.New), d.Sample("console-opens-port"))
	d.Skip(100 * 24 * time.Hour)
	fire(t, d, "escalate", 0)
	if got := d.Slack.Messages(); len(got) != 1 || !strings.Contains(got[0].Text, "Past the deadline") {
		t.Errorf("got %v", got)
	}
}
