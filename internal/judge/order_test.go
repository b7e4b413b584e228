package judge_test

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/judge"
)

// contested holds calls in which two keys have a claim to one place in the verdict: service, name, request and any response.
const contested = `
codecommit UpdateRepositoryName {"oldName":"a","newName":"b"}
elasticbeanstalk SwapEnvironmentCNAMEs {"sourceEnvironmentName":"a","destinationEnvironmentName":"b"}
new Frob {"thingId":"a","otherId":"b","thirdName":"c"}
lambda PublishVersion {"functionName":"f"} {"functionArn":"arn:aws:lambda:eu-west-1:111111111111:function:f:7","masterArn":"arn:aws:lambda:us-east-1:111111111111:function:f"}
ssm DeleteDocument {"name":"d","documentVersion":"2","versionName":"old"}
ec2 AttachNetworkInterface {"networkInterfaceId":"eni-11111111","instanceId":"i-11111111"} {"attachmentId":"a","associationId":"b"}
ec2 DeleteFlowLogs {"DeleteFlowLogsRequest":{"DryRun":true,"FlowLogId":"fl-11111111"},"Host":"h"}
sqs TagQueue {"queueUrl":"https://sqs.eu-west-1.amazonaws.com/111111111111/q","tags":{"a":"1","b":"2"}}
waf UpdateRule {"ruleId":"r","updates":[{"action":"INSERT","predicate":{"type":"IPMatch","dataId":"d"}}]}
s3 PutBucketPolicy {"bucketName":"b","bucketPolicy":{"Statement":[{"Effect":"Allow","Action":"s3:*","Principal":{"AWS":"222222222222","Service":"a.amazonaws.com"}}]}}`

func TestTheOrderOfKeysDoesNotAlterAVerdict(t *testing.T) {
	j := judge.Judge{Config: &config.Config{}, Facts: emptyLedger{}, Now: time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)}
	verdict := func(text string) judge.Change {
		r, err := cloudtrail.Parse([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		return j.Of(judge.Observe(r)).Change
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, record := range slices.Concat(sampleRecords(t), recordsOf(contested), recordsOf(read(t, "../change/ownership/testdata/calls.txt"))) {
		want := verdict(record)
		for range 8 {
			if diff := cmp.Diff(want, verdict(shuffled(gjson.Parse(record), random))); diff != "" {
				t.Errorf("%s:\n%s", want.Call, diff)
				break
			}
		}
	}
}

func shuffled(value gjson.Result, random *rand.Rand) string {
	if value.Type != gjson.JSON {
		return value.Raw
	}
	var parts []string
	for key, inner := range value.ForEach {
		part := shuffled(inner, random)
		if value.IsObject() {
			part = key.Raw + ":" + part
		}
		parts = append(parts, part)
	}
	if value.IsArray() {
		return "[" + strings.Join(parts, ",") + "]"
	}
	random.Shuffle(len(parts), func(a, b int) { parts[a], parts[b] = parts[b], parts[a] })
	return "{" + strings.Join(parts, ",") + "}"
}

func sampleRecords(t *testing.T) (records []string) {
	t.Helper()
	const dir = "../../events/"
	for _, name := range []string{"estate/trail.json", "estate/repairs.json", "hotfix/trail.json"} {
		for _, record := range gjson.Get(read(t, dir+name), "Records").Array() {
			records = append(records, record.Raw)
		}
	}
	events, err := fs.Glob(os.DirFS(dir), "samples/*.json")
	if err != nil || len(events) == 0 || len(records) == 0 {
		t.Fatalf("%d events and %d records: %v", len(events), len(records), err)
	}
	for _, name := range events {
		records = append(records, gjson.Get(read(t, dir+name), "detail").Raw)
	}
	return records
}

// recordsOf makes a record of each line that has a service, a name, a request and perhaps a response.
func recordsOf(lines string) (records []string) {
	for line := range strings.Lines(lines) {
		fields := strings.SplitN(strings.ReplaceAll(line, "@", ":eu-west-1:111111111111:"), " ", 3)
		if len(fields) < 3 || !strings.HasPrefix(fields[2], "{") {
			continue
		}
		record := `{"eventID":"e","eventTime":"2026-12-01T09:00:00Z","awsRegion":"eu-west-1","recipientAccountId":"111111111111",` +
			`"userIdentity":{"type":"IAMUser"},"eventSource":"` + fields[0] + `.amazonaws.com","eventName":"` + fields[1] + `"`
		parts := jsontext.NewDecoder(bytes.NewBufferString(fields[2]))
		for _, name := range []string{"requestParameters", "responseElements"} {
			if part, err := parts.ReadValue(); err == nil {
				record += `,"` + name + `":` + string(part)
			}
		}
		records = append(records, record+"}")
	}
	return records
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
