//go:build integration

package integration

import (
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/deployment"
)

var (
	sealKey    = "alias/" + self.Name + "-seals"
	sealBucket = self.Name + "-seals-" + self.Account + "-" + self.Region
)

func (h *hub) sealedChangesBecomeEvidence(t *testing.T) {
	w := h.newWorld(t, sampleEstate(t))
	w.indexStates()
	noon := time.Now().UTC().Truncate(24 * time.Hour).Add(12 * time.Hour)
	first, last := noon.AddDate(0, 0, -3), noon.AddDate(0, 0, -2)
	port, policy := sampleAt(t, "console-opens-port", first), sampleAt(t, "cloudshell-attaches-policy", last)
	lateApply, lateBucket := sampleAt(t, "pipeline-apply", first.Add(-time.Hour)), sampleAt(t, "cli-creates-bucket", last)

	for _, records := range [][]string{{port, policy}, {lateApply, lateBucket}} {
		w.happen(records...)
		w.work(deployment.Ingest)
		w.runJob("seal")
	}
	w.runJob("seal") // with nothing new
	w.wantLockedSeals(2)

	key := w.publicKey()
	w.wantBundle(key, first, first, port, lateApply)

	// An export writes nothing, so it leaves out what the job has yet to seal.
	unsealed := sampleAt(t, "laptop-terraform", last)
	w.happen(unsealed)
	w.work(deployment.Ingest)
	w.wantBundle(key, first, last, port, lateApply, policy, lateBucket)
	w.runJob("seal")
	w.wantBundle(key, first, last, port, lateApply, policy, lateBucket, unsealed).wantAlterationsRefused(w, key)
	w.wantLockedSeals(3)

	victim := gjson.Get(port, "eventID").Str
	const group = "module.web.aws_security_group.this"
	w.wantAuditorToSee(victim, "changes", "--format", "jsonl")
	w.wantAuditorToSee(group, "findings")
	w.wantAuditorToSee(group, "show", gjson.Get(w.list("findings")[0], "id").Str)
	w.wantAuditorToSee(group, "show", victim)
	w.wantAuditorToSee(group, "blame", group)
	w.wantAuditorToSee("seal 3 is still in the chain",
		"evidence", "audit", "--key", "kms:"+sealKey, "--earlier", "s3://"+sealBucket+"/seals/0000000003.json")

	w.erase(victim)
	w.runJob("seal")
	path, exported := w.export(first, last)
	if _, err := os.Stat(path); err == nil || exported.status == 0 || !strings.Contains(exported.text(), first.Format(time.DateOnly)) {
		t.Errorf("without a sealed change, export must name its day and write nothing: %+v", exported)
	}
	if audit := w.as(auditor, "evidence", "audit", "--key", key); audit.status != 1 {
		t.Errorf("without a sealed change, audit must fail: %+v", audit)
	}
}

// wantLockedSeals expects the bucket to hold the first n seals, each written once and locked.
func (w *world) wantLockedSeals(n int) {
	w.t.Helper()
	ctx, client := w.t.Context(), awsclient.S3(w.cloud.Config())
	listed, err := client.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: &sealBucket})
	check(w.t, err)
	if len(listed.Versions) != n {
		w.t.Fatalf("the bucket has %d versions of seals, want %d", len(listed.Versions), n)
	}
	for number := 1; number <= n; number++ {
		object, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: &sealBucket, Key: new(fmt.Sprintf("seals/%010d.json", number))})
		check(w.t, err)
		body, err := io.ReadAll(object.Body)
		check(w.t, err)
		check(w.t, object.Body.Close())
		if !strings.Contains(string(body), fmt.Sprintf(`"number":%d`, number)) || object.ObjectLockMode != "GOVERNANCE" {
			w.t.Errorf("seal %d has the lock %q, and reads %s", number, object.ObjectLockMode, body)
		}
	}
}

// publicKey gives a file with the key that an auditor gets from KMS.
func (w *world) publicKey() string {
	w.t.Helper()
	client := kms.NewFromConfig(w.cloud.Direct(w.calls.of(auditor)))
	key, err := client.GetPublicKey(w.t.Context(), &kms.GetPublicKeyInput{KeyId: &sealKey})
	check(w.t, err)
	path := filepath.Join(w.t.TempDir(), "seals.pub")
	check(w.t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: key.PublicKey}), 0o600))
	return path
}

func (w *world) export(since, until time.Time) (string, outcome) {
	path := filepath.Join(w.t.TempDir(), "bundle.zip")
	return path, w.as(exporter, "evidence", "export", "--key", "kms:"+sealKey, "--out", path,
		"--since", since.Format(time.DateOnly), "--until", until.Format(time.DateOnly))
}

// wantBundle exports a period, which must verify and hold the changes of just these records.
func (w *world) wantBundle(key string, since, until time.Time, records ...string) bundle {
	w.t.Helper()
	path, exported := w.export(since, until)
	if exported.status != 0 {
		w.t.Fatalf("export: %+v", exported)
	}
	if verified := w.verify(key, path); verified.status != 0 {
		w.t.Fatalf("verify: %+v", verified)
	}
	b := readBundle(w.t, path)
	if got, want := sortedAt("event_id", b.changes()), sortedAt("eventID", records); !slices.Equal(got, want) {
		w.t.Fatalf("the bundle holds %v, want %v", got, want)
	}
	if strange := without(b.changes(), w.list("changes")); len(strange) > 0 {
		w.t.Errorf("the bundle has lines that changes does not give: %q", strange)
	}
	return b
}

func sortedAt(path string, documents []string) (values []string) {
	for _, document := range documents {
		values = append(values, gjson.Get(document, path).Str)
	}
	slices.Sort(values)
	return values
}

func (w *world) wantAuditorToSee(text string, args ...string) {
	w.t.Helper()
	if got := w.as(auditor, args...); got.status != 0 || !strings.Contains(got.out, text) {
		w.t.Errorf("driftledger %v: want %q, got %+v", args, text, got)
	}
}

// erase deletes each item whose key mentions the text, as someone who can write to the table could.
func (w *world) erase(text string) {
	w.t.Helper()
	ctx, client := w.t.Context(), dynamodb.NewFromConfig(w.cloud.Config())
	found, err := client.Scan(ctx, &dynamodb.ScanInput{
		TableName: &self.Name, ProjectionExpression: new("pk, sk"), FilterExpression: new("contains(pk, :text) OR contains(sk, :text)"),
		ExpressionAttributeValues: map[string]types.AttributeValue{":text": &types.AttributeValueMemberS{Value: text}},
	})
	check(w.t, err)
	if len(found.Items) == 0 {
		w.t.Fatalf("no key mentions %s", text)
	}
	for _, key := range found.Items {
		_, err := client.DeleteItem(ctx, &dynamodb.DeleteItemInput{TableName: &self.Name, Key: key})
		check(w.t, err)
	}
}
