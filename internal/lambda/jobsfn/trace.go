package jobsfn

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/app/tracing"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/tokenenv"
)

// traceJob only logs a host's failure, as its runs wait for another time. It fails for a secret that it
// cannot read, once it has asked the other hosts.
func traceJob(rt *lambda.Runtime) job {
	return func(ctx, stop context.Context) error {
		hosts, err := tracedHosts(rt)
		if err != nil || len(hosts) == 0 {
			return err
		}
		service, err := rt.Service(ctx)
		if err != nil {
			return err
		}
		settings, unread := tracingSettings(ctx, rt, hosts)
		tracer := tracing.Tracer(service, func(name string) string { return settings[name] })
		result, err := tracing.CatchUp{Ledger: service.Ledger, Config: service.Config, Tracer: tracer}.Run(ctx, stop)
		for _, fault := range result.Faults {
			rt.Log.ErrorContext(ctx, "runs cannot be looked up", "error", fault)
		}
		rt.Log.InfoContext(ctx, "runs traced", "asked", result.Asked, "waiting", result.Waiting, "given_up", result.GivenUp)
		return errors.Join(err, unread)
	}
}

// tracedHost is an entry of the module's variable "tracing".
type tracedHost struct {
	Secret string `json:"secret_arn"`
	URL    string `json:"api_url"`
}

// hostVariables are those from which each host's client reads its token and its address.
var hostVariables = map[string]struct{ token, url string }{
	"github":        {"GITHUB_TOKEN", "GITHUB_API_URL"},
	"gitlab":        {"GITLAB_TOKEN", "CI_API_V4_URL"},
	"hcp_terraform": {"TFE_TOKEN", "TFE_ADDRESS"},
}

func tracedHosts(rt *lambda.Runtime) (hosts map[string]tracedHost, err error) {
	setting := strings.TrimSpace(rt.Getenv("DRIFTLEDGER_TRACING"))
	if setting == "" {
		return nil, nil
	}
	if err := json.Unmarshal([]byte(setting), &hosts); err != nil {
		return nil, fmt.Errorf("DRIFTLEDGER_TRACING: %w", err)
	}
	return hosts, nil
}

// tracingSettings gives the variables of the hosts whose tokens it can read, even with an error.
func tracingSettings(ctx context.Context, rt *lambda.Runtime, hosts map[string]tracedHost) (map[string]string, error) {
	settings := map[string]string{}
	var faults []error
	for kind, host := range hosts {
		names, known := hostVariables[kind]
		if !known {
			faults = append(faults, fmt.Errorf("DRIFTLEDGER_TRACING: there is no host %q", kind))
			continue
		}
		token, err := tokenenv.Read(ctx, rt.AWS, host.Secret)
		settings[names.token], settings[names.url] = token, host.URL
		faults = append(faults, err)
	}
	return settings, errors.Join(faults...)
}
