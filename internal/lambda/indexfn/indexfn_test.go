package indexfn_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/lambda/indexfn"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// Each takes a bucket, a key and a version.
const (
	notification = `{"Records":[{"eventSource":"aws:s3","eventName":"ObjectCreated:Put","s3":{"bucket":{"name":%q},"object":{"key":%q,"versionId":%q}}}]}`
	bridged      = `{"source":"aws.s3","detail-type":"Object Created","detail":{"bucket":{"name":%q},"object":{"key":%q,"version-id":%q}}}`
)

// drifted is a deployment that has a change to the state "network", and looks for states anywhere under states/.
func drifted(t *testing.T) *lambdaenv.Deployment {
	t.Helper()
	d := lambdaenv.New(t, standin.AWS(t))
	d.Put(events.ConfigFile, []byte(`states: [{source: "states/*", account: "111111111111", region: eu-west-1}]`))
	d.Deliver(lambdaenv.Start(d, d.Cloud, ingestfn.New), d.Sample("console-opens-port"))
	if joined(t, d) {
		t.Fatal("the change has an address before any state is indexed")
	}
	return d
}

func joined(t *testing.T, d *lambdaenv.Deployment) bool {
	t.Helper()
	changes := d.Changes()
	if len(changes) != 1 {
		t.Fatalf("got %d changes", len(changes))
	}
	return changes[0].Resources[0].Address != ""
}

func TestTheVersionThatAnEventNamesIsIndexed(t *testing.T) {
	for name, c := range map[string]struct{ form, key string }{
		"notification":         {notification, "states/env%3A/a+b%2Bc.tfstate"},
		"EventBridge, encoded": {bridged, "states/env%3A/a+b%2Bc.tfstate"},
		"EventBridge, literal": {bridged, "states/env:/a b+c.tfstate"},
	} {
		t.Run(name, func(t *testing.T) {
			d := drifted(t)
			_, err := awsclient.S3(d.Cloud.Config()).PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
				Bucket: &d.Bucket, VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
			})
			if err != nil {
				t.Fatal(err)
			}
			version := d.Put("states/env:/a b+c.tfstate", d.File("states/network.tfstate"))
			d.Put("states/env:/a b+c.tfstate", []byte("a later version"))
			failed := d.Deliver(lambdaenv.Start(d, d.Cloud, indexfn.New), fmt.Sprintf(c.form, d.Bucket, c.key, version))
			if len(failed) != 0 || !joined(t, d) {
				t.Errorf("messages %v failed, and the change is joined: %v", failed, joined(t, d))
			}
		})
	}
}

func TestOnlyBadMessagesAndUnreadableStatesFail(t *testing.T) {
	d := drifted(t)
	d.Put("states/network.tfstate", d.File("states/network.tfstate"))
	d.Put("states/network.tfstate.tflock", []byte(`{"ID":"1"}`))
	d.Put("states/sealed.tfstate", []byte(`{"serial":1,"lineage":"l","encrypted_data":"AAAA","encryption_version":"v0"}`))
	created := func(key string) string { return fmt.Sprintf(notification, d.Bucket, key, "") }

	failed := d.Deliver(lambdaenv.Start(d, d.Cloud, indexfn.New),
		"not JSON",
		`{"Type":"Notification","Message":"{}"}`,
		created("states/sealed.tfstate"),
		created("states/sealed.tfstate"),
		created(""),
		`{"Service":"Amazon S3","Event":"s3:TestEvent"}`,
		`{"source":"aws.s3","detail-type":"Object Deleted","detail":{}}`,
		`{"Records":[{"eventSource":"aws:s3","eventName":"ObjectRemoved:Delete"}]}`,
		created("states/network.tfstate.tflock"),
		created("states/deleted.tfstate"),
		created(events.ConfigFile),
		created("states/network.tfstate"))
	if !slices.Equal(failed, []string{"0", "1", "2", "3", "4"}) || !joined(t, d) {
		t.Errorf("messages %v failed, and the change is joined: %v", failed, joined(t, d))
	}
}

func TestAStateWithLocalCodeIsStillIndexed(t *testing.T) {
	d := drifted(t)
	d.Put(events.ConfigFile, []byte(`states: [{source: "states/*", account: "111111111111", region: eu-west-1, code: ../infra/network}]`))
	d.Put("states/network.tfstate", d.File("states/network.tfstate"))
	failed := d.Deliver(lambdaenv.Start(d, d.Cloud, indexfn.New), fmt.Sprintf(bridged, d.Bucket, "states/network.tfstate", ""))
	if len(failed) > 0 || !joined(t, d) {
		t.Errorf("failed: %v; joined: %t", failed, joined(t, d))
	}
}
