package jobsfn_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/aws/kmskey"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func TestSealsArePublishedAndHistoryIsNotSealedAnew(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	made, err := kms.NewFromConfig(d.Cloud.Config()).CreateKey(t.Context(), &kms.CreateKeyInput{KeySpec: types.KeySpecEccNistP256, KeyUsage: types.KeyUsageTypeSignVerify})
	must(t, err)
	bucket := standin.Name("seals")
	d.Settings["DRIFTLEDGER_SEAL_KEY"], d.Settings["DRIFTLEDGER_SEAL_BUCKET"] = *made.KeyMetadata.KeyId, bucket
	d.Deliver(lambdaenv.Start(d, d.Cloud, ingestfn.New), d.Sample("console-opens-port"))
	if _, err := lambdaenv.Start(d, d.Cloud, jobsfn.New)(t.Context(), jobsfn.Event{Job: "seal"}); err == nil {
		t.Fatal("the job hid a missing bucket")
	}

	client := awsclient.S3(d.Cloud.Config())
	_, err = client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket})
	must(t, err)
	conflict := standin.First(1, func(standin.Call, standin.Send) standin.Reply {
		return standin.Reply{Status: http.StatusConflict, Body: []byte(`<Error><Code>ConditionalRequestConflict</Code></Error>`)}
	})
	contended := d.Cloud.Through(t, func(call standin.Call, send standin.Send) standin.Reply {
		if call.Request.Header.Get("If-None-Match") != "" {
			return conflict(call, send)
		}
		return send(call)
	})
	_, err = lambdaenv.Start(d, contended, jobsfn.New)(t.Context(), jobsfn.Event{Job: "seal"})
	must(t, err)
	fire(t, d, "seal", 0)
	listed, err := client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: &bucket})
	must(t, err)
	if len(listed.Contents) != 1 {
		t.Fatalf("%d seals are published, want 1", len(listed.Contents))
	}
	object, err := client.GetObject(t.Context(), &s3.GetObjectInput{Bucket: &bucket, Key: new(fmt.Sprintf("seals/%010d.json", 1))})
	must(t, err)
	var published seal.Signed
	must(t, json.UnmarshalRead(object.Body, &published))
	must(t, object.Body.Close())
	key, err := kmskey.Open(t.Context(), d.Cloud.Config(), *made.KeyMetadata.KeyId)
	must(t, err)
	must(t, seal.VerifyChain([]seal.Signed{published}, key.Public()))

	l := ledger.New(storetest.Open(t, d.Cloud, d.Table), d.Now)
	must(t, store.Clear(t.Context(), l.Store, store.Query{Partition: "seal"}))
	must(t, store.Clear(t.Context(), l.Store, store.Query{Partition: "sealing"}))
	_, err = lambdaenv.Start(d, d.Cloud, jobsfn.New)(t.Context(), jobsfn.Event{Job: "seal"})
	if err == nil || !strings.Contains(err.Error(), "history was cut short") {
		t.Errorf("without its seals, the job gave %v", err)
	}
	if anew, err := seal.LogOf(l).Seals(t.Context()); len(anew) > 0 || err != nil {
		t.Errorf("history was sealed anew: %v, %v", anew, err)
	}
}
