package doctor_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/driftledger/driftledger/internal/app/doctor"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/testkit/sinktest"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// oneSecret is the value of every secret.
type oneSecret string

func (s oneSecret) GetSecretValue(context.Context, *secretsmanager.GetSecretValueInput, ...func(*secretsmanager.Options)) (*secretsmanager.GetSecretValueOutput, error) {
	return &secretsmanager.GetSecretValueOutput{SecretString: new(string(s))}, nil
}

func TestEachSinkIsChecked(t *testing.T) {
	s, pager, chat := story.New(t, storetest.SQLite(t)), sinktest.Webhook(t), sinktest.Teams(t)
	s.Configure(`
sinks:
  - {name: pager, type: webhook, url_env: PAGER_URL, secret_env: PAGER_SECRET}
  - {name: chat, type: teams, url_env: CHAT_URL}
  - {name: unset, type: teams, url_env: UNSET_URL}`)
	s.Ledger = s.Ledger.Under(s.Config)
	s.Play(story.Console("dana").OpenPort(story.At(1), "sg-0123456789abcdef0", 22))
	chat.FailAll(http.StatusNotFound)
	secret := oneSecret(fmt.Sprintf(`{"PAGER_URL": %q, "PAGER_SECRET": %q, "CHAT_URL": %q}`, pager.URL, sinktest.SigningSecret, chat.URL))
	records := doctor.Records{Ledger: s.Ledger, Hub: deployment.Deployment{Name: "hub"}, Config: s.Config, Now: s.Clock.Add(time.Hour)}

	report := fmt.Sprint(doctor.Run(t.Context(), time.Minute, []doctor.Check{records.Sinks(secret, true), doctor.Slack{Config: s.Config}.Check()}))
	for _, want := range []string{"Sink pager accepted a test", "sink chat: HTTP 404", "UNSET_URL is not set in secret hub-sinks", "1 update unsent to pager", "Slack is not used"} {
		if !strings.Contains(report, want) || strings.Contains(report, sinktest.Token) {
			t.Errorf("want %q and no secret in:\n%s", want, report)
		}
	}
}
