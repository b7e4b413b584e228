package ingestfn_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func TestABadMessageFailsAlone(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	handle, console := lambdaenv.Start(d, d.Cloud, ingestfn.New), d.Sample("console-opens-port")
	for range 2 {
		failed := d.Deliver(handle,
			console[:len(console)/2],
			console,
			d.Sample("console-read"),
			strings.Replace(d.Sample("cli-creates-bucket"), `"aws.s3"`, `"my.app"`, 1),
			console)
		if !slices.Equal(failed, []string{"0", "3"}) || len(d.Changes()) != 1 || len(d.Findings()) != 1 {
			t.Errorf("messages %v failed, leaving %d changes and %d findings", failed, len(d.Changes()), len(d.Findings()))
		}
	}
	if failed := d.Deliver(handle, ""); len(failed) != 1 {
		t.Errorf("of a batch with no good message, %v failed", failed)
	}
}

func TestAMessageThatCannotBeStoredFailsAloneAndCanComeAgain(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	guilty := d.Sample("cli-creates-bucket")
	id := []byte(gjson.Get(guilty, "detail.eventID").Str)
	refusing := d.Cloud.Through(t, standin.On(func(call standin.Call, send standin.Send) standin.Reply {
		if bytes.Contains(call.Body, id) {
			return standin.Refuse("ValidationException")(call, send)
		}
		return send(call)
	}, "PutItem", "BatchWriteItem", "TransactWriteItems"))

	failed := d.Deliver(lambdaenv.Start(d, refusing, ingestfn.New), d.Sample("console-opens-port"), guilty, d.Sample("pipeline-apply"))
	if !slices.Equal(failed, []string{"1"}) || len(d.Changes()) != 2 {
		t.Errorf("messages %v failed, leaving %d changes", failed, len(d.Changes()))
	}
	failed = d.Deliver(lambdaenv.Start(d, d.Cloud, ingestfn.New), guilty)
	if len(failed) != 0 || len(d.Changes()) != 3 || len(d.Findings()) != 2 {
		t.Errorf("messages %v failed, leaving %d changes and %d findings", failed, len(d.Changes()), len(d.Findings()))
	}
}
