package config_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/config"
)

func TestSplitRepository(t *testing.T) {
	for text, want := range map[string]string{
		"github:acme/infra":                    "github acme/infra",
		"https://github.com/acme/infra.git":    "github acme/infra",
		"git@GitHub.com:acme/infra.git":        "github acme/infra",
		"https://gitlab.com/acme/cloud/infra/": "gitlab acme/cloud/infra",
		"github:acme/infra/stacks":             "",
		"acme/infra":                           "",
		"https://git.example.com/acme/infra":   "",
	} {
		got := ""
		if host, path, ok := config.SplitRepository(text); ok {
			got = string(host) + " " + path
		}
		if got != want {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}
