package config_test

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/config"
)

func TestMistakesInSinksAndRoutes(t *testing.T) {
	const secret = "s3cr3t"
	for yaml, want := range map[string]string{
		`sinks: [{name: a, type: teams, url_env: "https://example.com/s3cr3t"}]`:    "must stay out of this file",
		`sinks: [{name: a, type: teams, url: "https://example.com/s3cr3t"}]`:        "url_env",
		`sinks: [{name: a, type: webhook, url_env: URL, secret_env: whsec_s3cr3t}]`: "must stay out of this file",
		`sinks: [{name: a, type: webhook, url_env: URL}]`:                           "no secret_env",
		`sinks: [{name: a, type: teams, url_env: URL, secret_env: KEY}]`:            "takes no signing secret",
		`sinks: [{name: slack, type: teams, url_env: URL}]`:                         "is taken",
		`sinks: [{name: "a:b", type: teams, url_env: URL}]`:                         "small letters",
		`sinks: [{name: a, type: team, url_env: URL}]`:                              "teams",
		`routes: [{min_severity: high}]`:                                            "leads nowhere",
		`routes: [{sinks: pager}]`:                                                  `unknown sink "pager"`,
		`routes: [{owners: data, slack: "#a"}]`:                                     `unknown owner "data"`,
		`routes: [{accounts: prod, slack: "#a"}]`:                                   `no account is named "prod"`,
		`routes: [{accounts: "123", slack: "#a"}]`:                                  "12 digits",
	} {
		_, err := config.Parse("driftledger.yaml", []byte(yaml))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s\ngot %v, want %q", yaml, err, want)
		}
	}
}

func TestARouteNamesAccountsByIDOrByPattern(t *testing.T) {
	cfg, err := config.Parse("driftledger.yaml", []byte(`
accounts: {"111111111111": shop-prod, "222222222222": shop-dev}
routes: [{accounts: ["*-prod", 3333-3333-3333], min_severity: High, slack: "#prod"}]`))
	if err != nil {
		t.Fatal(err)
	}
	for subject, want := range map[config.Routed]string{
		{Account: "111111111111", Severity: "high"}:     "#prod",
		{Account: "333333333333", Severity: "critical"}: "#prod",
		{Account: "111111111111", Severity: "medium"}:   "",
		{Account: "222222222222", Severity: "high"}:     "",
	} {
		if got := cfg.RoutedChannel(subject); got != want {
			t.Errorf("%+v goes to %q, want %q", subject, got, want)
		}
	}
}
