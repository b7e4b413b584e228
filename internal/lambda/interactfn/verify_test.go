package interactfn_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/testkit/interacttest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

type request = events.LambdaFunctionURLRequest

func TestABadRequestReachesNeitherTheLedgerNorSlack(t *testing.T) {
	w := newWorld(t)
	w.Skip(48 * time.Hour) // the handler's clock is the one that counts
	w.start(w.Cloud.Through(t, func(call standin.Call, send standin.Send) standin.Reply {
		if call.Service != "secretsmanager" {
			t.Errorf("called %s %s", call.Service, call.Operation)
		}
		return send(call)
	}))
	press := w.pressing("lee", finding.Acknowledge)
	signedIn := func(d time.Duration) request { return press.Signed(interacttest.Secret, w.Now().Add(d)) }
	for name, c := range map[string]struct {
		spoil  func(*request)
		status int
	}{
		"unsigned":        {func(r *request) { r.Headers = nil }, http.StatusUnauthorized},
		"another secret":  {func(r *request) { *r = press.Signed("other", w.Now()) }, http.StatusUnauthorized},
		"altered":         {func(r *request) { r.Body = w.pressing("sam", finding.Acknowledge).Encoded() }, http.StatusUnauthorized},
		"stale":           {func(r *request) { *r = signedIn(-6 * time.Minute) }, http.StatusUnauthorized},
		"from the future": {func(r *request) { *r = signedIn(6 * time.Minute) }, http.StatusUnauthorized},
		"redated":         {func(r *request) { r.Headers["x-slack-signature"] = signedIn(-time.Hour).Headers["x-slack-signature"] }, http.StatusUnauthorized},
		"too long":        {func(r *request) { r.Body = strings.Repeat("A", 1<<20+4) }, http.StatusRequestEntityTooLarge},
		"not base64":      {func(r *request) { r.Body = "%" }, http.StatusBadRequest},
		"a GET":           {func(r *request) { r.RequestContext.HTTP.Method = http.MethodGet }, http.StatusMethodNotAllowed},
		"signed nonsense": {func(r *request) { *r = interacttest.Body("payload={").Signed(interacttest.Secret, w.Now()) }, http.StatusBadRequest},
	} {
		r := signedIn(0)
		c.spoil(&r)
		if reply := w.request(r); reply.StatusCode != c.status {
			t.Errorf("%s: %+v, want status %d", name, reply, c.status)
		}
	}
	if calls := w.Slack.Calls() + w.Slack.Lookups() + len(w.Slack.Responses()); calls != 0 {
		t.Errorf("%d calls to Slack", calls)
	}
}

// The digest here is from openssl dgst -sha256 -hmac.
func TestASignatureMadeElsewhereIsTakenOnAPlainBody(t *testing.T) {
	w := newWorld(t)
	w.Skip(time.Until(time.Unix(1800000000, 0)) + 4*time.Minute)
	r := request{Body: "command=%2Fdriftledger&text=help", Headers: map[string]string{
		"x-slack-request-timestamp": "1800000000",
		"x-slack-signature":         "v0=f567318cdb0de52400b6fa086cf55b82d20ba89e130aabe3c6da9418c0c7d311",
	}}
	r.RequestContext.HTTP.Method = http.MethodPost
	wantText(t, w.request(r).Body, "/driftledger open")
}

func TestWithNoSigningSecretNothingIsTaken(t *testing.T) {
	w := newWorld(t)
	_, err := secretsmanager.NewFromConfig(w.Cloud.Config()).PutSecretValue(t.Context(), &secretsmanager.PutSecretValueInput{
		SecretId: new(w.Settings["DRIFTLEDGER_SLACK_SECRET"]), SecretString: new(`{"bot_token": "xoxb-test"}`),
	})
	if err != nil {
		t.Fatal(err)
	}
	_, err = w.handle(t.Context(), w.pressing("lee", finding.Acknowledge).Signed("", w.Now()))
	if err == nil || !strings.Contains(err.Error(), "signing_secret") || w.finding().Status != finding.Open {
		t.Errorf("error %v, and the finding is %s", err, w.finding().Status)
	}
}

func TestSlacksCheckOfTheCertificateNeedsNoSignatureOrSecret(t *testing.T) {
	w := newWorld(t)
	w.start(w.Cloud.Through(t, func(call standin.Call, send standin.Send) standin.Reply {
		t.Errorf("called %s %s", call.Service, call.Operation)
		return send(call)
	}))
	r := request{Body: interacttest.Body("ssl_check=1&token=legacy&command=%2Fdriftledger&text=open").Encoded(), IsBase64Encoded: true}
	r.RequestContext.HTTP.Method = http.MethodPost
	if reply := w.request(r); reply.StatusCode != http.StatusOK || reply.Body != "" {
		t.Errorf("got %+v, want an empty 200", reply)
	}
}
