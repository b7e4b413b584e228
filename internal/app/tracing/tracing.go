// Package tracing looks up the runs behind a ledger's changes, on the hosts that the environment has tokens for.
package tracing

import (
	"fmt"
	"sync"

	"github.com/driftledger/driftledger/internal/adapter/github"
	"github.com/driftledger/driftledger/internal/adapter/gitlab"
	"github.com/driftledger/driftledger/internal/adapter/hcp"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/trace"
)

// Tracer gives one for a ledger. getenv gives the hosts' tokens and addresses.
func Tracer(service app.Service, getenv func(string) string) *trace.Tracer {
	hosts := map[config.CodeHost]func() (trace.Host, error){
		config.GitHub: connecting(func() (trace.Host, error) { return github.New(getenv) }),
		config.GitLab: connecting(func() (trace.Host, error) { return gitlab.New(getenv) }),
	}
	workspaces := hcp.New(getenv)
	return &trace.Tracer{
		Store: service.Ledger.Store, Now: service.Now,
		Host:       func(kind config.CodeHost) (trace.Host, error) { return hosts[kind]() },
		Workspaces: func() (trace.Workspaces, error) { return workspaces, nil },
	}
}

// connecting connects once. A host that has no token is unavailable.
func connecting[T any](connect func() (T, error)) func() (T, error) {
	return sync.OnceValues(func() (T, error) {
		client, err := connect()
		if err != nil {
			err = fmt.Errorf("%w: %w", trace.ErrUnavailable, err)
		}
		return client, err
	})
}
