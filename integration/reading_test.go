//go:build integration

package integration

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/app/inspectjob"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/testkit/applied"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const (
	cartGroup  = "/shop/cart"
	cartConfig = `
pipelines: [{name: ci, roles: ["arn:aws:iam::*:role/ci"]}]
owners: [{name: shop, slack: "#shop"}]
states: [{name: shop, owner: shop, source: "s3://example-states/shop.tfstate", code: "s3://example-states/code"}]
`
	cartCode = `
resource "aws_cloudwatch_log_group" "cart" {
  name              = "/shop/cart"
  retention_in_days = 30
}
`
	cartAttributes = `{"id": "/shop/cart", "name": "/shop/cart", "arn": "arn:aws:logs:eu-west-1:123456789012:log-group:/shop/cart",
		"region": "eu-west-1", "retention_in_days": 30, "name_prefix": "", "kms_key_id": "", "log_group_class": "STANDARD",
		"deletion_protection_enabled": false, "skip_destroy": false, "tags": null, "tags_all": {}}`
)

func (h *hub) aReadingShowsAnEditAndThenItsUndoing(t *testing.T) {
	w := h.newWorld(t, estate{
		config: []byte(cartConfig), code: map[string][]byte{"code/main.tf": []byte(cartCode)},
		states: map[string][]byte{"shop.tfstate": []byte(story.StateFile(1, story.Resource("aws_cloudwatch_log_group", "cart", cartAttributes)))},
	})
	w.statesWritten = time.Now().Add(-time.Hour)
	w.callLogs("CreateLogGroup", `{"logGroupName":"/shop/cart","logGroupClass":"STANDARD"}`)
	w.indexStates()
	w.uploadProvider()

	// Two edits, whose records are old enough to need no pause. The alert goes out before the inspect function has started.
	for i, days := range []int{60, 90} {
		w.retain(days)
		record, err := json.Marshal(story.Console("dana@example.com").Retain(time.Now().Add(time.Duration(i-3)*inspectjob.Pause).Truncate(time.Second), cartGroup, days))
		check(t, err)
		w.happen(strings.ReplaceAll(string(record), story.Account, self.Account))
		w.work(deployment.Ingest)
	}
	if alert := w.theMessage(); strings.Contains(alert, "Read from AWS") {
		t.Fatalf("the first alert has a reading:\n%s", alert)
	}

	w.drainStreamTo(deployment.Inspect)
	w.work(deployment.Inspect)
	if alert := w.theMessage(); !strings.Contains(alert, "Read from AWS") || !regexp.MustCompile(`retention_in_days: 30 -(>|&gt;) 90`).MatchString(alert) {
		t.Fatalf("the alert does not show the difference:\n%s", alert)
	}
	w.drainStreamTo(deployment.Inspect)
	w.drain(deployment.Inspect)
	if readings := strings.Count(w.function(deployment.Inspect).Log(), `"msg":"resources read"`); readings != 1 {
		t.Errorf("the edits and the reading's own update made %d readings, want 1", readings)
	}

	// Two readings of one second would be a tie.
	w.retain(30)
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	schedule := w.state.One(t, "aws_scheduler_schedule", "target.0.arn", w.state.One(t, "aws_lambda_function", "function_name", self.NameOf(deployment.Inspect)).Get("arn").Str)
	var reply any
	check(t, w.function(deployment.Inspect).Invoke(jsontext.Value(schedule.Get("target.0.input").Str), &reply))
	if findings := w.list("findings"); len(findings) != 1 || gjson.Get(findings[0], "status").Str != "reconciled" {
		t.Fatalf("the daily round did not close the one finding: %s", findings)
	}
	if alert := w.theMessage(); !strings.Contains(alert, "Reconciled") {
		t.Errorf("the alert does not say that it is closed:\n%s", alert)
	}
	w.wantHealthyInspection()
}

// theMessage has what is queued sent, and gives Slack's one message.
func (w *world) theMessage() string {
	w.t.Helper()
	moved, messages := w.drainStream(), w.slack.Messages()
	if moved.Failed != 0 || len(messages) != 1 {
		w.t.Fatalf("notify: %+v, and Slack has %v", moved, messages)
	}
	return messages[0].String()
}

// uploadProvider gives the function the real provider, as its owner would. Here the functions run on this machine's processor.
func (w *world) uploadProvider() {
	w.t.Helper()
	if w.provider == nil {
		w.uploadProviderOnce()
	}
	maps.Copy(w.settings, w.provider)
	w.settings["TMPDIR"] = w.t.TempDir()
}

func (w *world) uploadProviderOnce() {
	w.t.Helper()
	w.provider = map[string]string{}
	manifest := w.state.One(w.t, "aws_s3_object", "key", "deployment.json").Get("content").Str
	w.put(self.Bucket(), "deployment.json", []byte(strings.Replace(manifest, "arm64", runtime.GOARCH, 1)))
	provider, err := applied.Provider()
	check(w.t, err)
	printed := strings.Join(w.cli("provider", "upload", "--table", self.Name, provider), "")
	for _, input := range regexp.MustCompile(`(provider_\w+) += "(.+)"`).FindAllStringSubmatch(printed, -1) {
		w.provider["DRIFTLEDGER_"+strings.ToUpper(input[1])] = input[2]
	}
}

func (w *world) retain(days int) {
	w.t.Helper()
	w.callLogs("PutRetentionPolicy", fmt.Sprintf(`{"logGroupName":%q,"retentionInDays":%d}`, cartGroup, days))
}

// callLogs calls CloudWatch Logs in the watched region. moto reads the region and the service from the signature, and does not check it.
func (w *world) callLogs(operation, body string) {
	w.t.Helper()
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, w.cloud.URL, strings.NewReader(body))
	check(w.t, err)
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "Logs_20140328."+operation)
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/"+spokeRegion+"/logs/aws4_request, SignedHeaders=host, Signature=0")
	response, err := http.DefaultClient.Do(request)
	check(w.t, err)
	reply, err := io.ReadAll(response.Body)
	check(w.t, err)
	check(w.t, response.Body.Close())
	if response.StatusCode != http.StatusOK {
		w.t.Fatalf("%s: %s: %s", operation, response.Status, reply)
	}
}

func (w *world) wantHealthyInspection() {
	w.t.Helper()
	report := w.doctor("--format", "json")
	if got := gjson.Get(report.out, `#(check=="inspection")#.status|@ugly`).Raw; got != `["ok","ok","ok","ok"]` {
		w.t.Errorf("want the provider, the role and both rounds to be ok:\n%s", report.text())
	}
}

// ageStates makes S3 give statesWritten, if it is set, as the time of each state.
func (w *world) ageStates(call standin.Call, send standin.Send) standin.Reply {
	reply := send(call)
	if !w.statesWritten.IsZero() && reply.Header != nil && strings.HasSuffix(call.Request.URL.Path, ".tfstate") {
		reply.Header.Set("Last-Modified", w.statesWritten.UTC().Format(http.TimeFormat))
	}
	return reply
}
