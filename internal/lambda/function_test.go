package lambda_test

import (
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func connect(d *lambdaenv.Deployment) *lambda.Runtime {
	return lambdaenv.Start(d, d.Cloud, func(rt *lambda.Runtime) (*lambda.Runtime, error) { return rt, nil })
}

func TestTheConfigurationIsReadAgainAndABrokenOneIsNeverUsed(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	expect := func(when string, rt *lambda.Runtime, want string) {
		t.Helper()
		cfg, err := rt.Config.Get(t.Context())
		if err != nil {
			t.Fatalf("%s: %v", when, err)
		}
		if got := cfg.AccountName("111111111111"); got != want {
			t.Errorf("%s: the account is %q, want %q", when, got, want)
		}
	}
	warm := connect(d)
	expect("at first", warm, "prod")

	for _, broken := range []string{"version: 1\nacounts: {}\n", "\n"} {
		d.Put(events.ConfigFile, []byte(broken))
		d.Skip(time.Minute)
		expect("broken", warm, "prod")
		expect("broken, on a new instance", connect(d), "prod")
	}

	d.Put(events.ConfigFile, []byte(`accounts: {"111111111111": live}`))
	expect("within the minute", warm, "prod")
	d.Skip(time.Minute)
	expect("after the minute", warm, "live")
}

func TestAConfigurationThatWasNeverGoodIsAnError(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	d.Put(events.ConfigFile, []byte("version: 1\nacounts: {}\n"))
	if _, err := connect(d).Config.Get(t.Context()); err == nil || !strings.Contains(err.Error(), "acounts") {
		t.Errorf("got %v", err)
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	for _, c := range []struct{ name, value, want string }{
		{"DRIFTLEDGER_TABLE", "", "DRIFTLEDGER_TABLE is not set"},
		{"DRIFTLEDGER_TABLE", "absent", "table absent: there is none"},
		{"DRIFTLEDGER_CONFIG", "driftledger.yaml", "write s3://bucket/key"},
	} {
		d := lambdaenv.New(t, standin.AWS(t))
		d.Settings[c.name] = c.value
		if _, err := lambda.Connect(t.Context(), d.Host(d.Cloud)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s=%s: got %v", c.name, c.value, err)
		}
	}
}

func TestAPanicBecomesAnError(t *testing.T) {
	if err := lambda.Contain(func() error { panic("poison") }); err == nil || !strings.Contains(err.Error(), "poison") {
		t.Errorf("got %v", err)
	}
}
