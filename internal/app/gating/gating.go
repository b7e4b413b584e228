// Package gating runs the gate for a project, which names its state as CI knows it.
package gating

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gate"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/trace"
)

// Project is a root module, in one Terraform workspace.
type Project struct{ Name, Workspace string }

// String gives the name, with the workspace unless that is the default.
func (p Project) String() string {
	if names := p.inWorkspace(); len(names) > 0 {
		return names[0]
	}
	return p.Name
}

// inWorkspace lists the names that the state of a workspace other than the default may have: as the
// S3 backend keeps it, as a capture in a path, and as an HCP Terraform workspace with a prefix.
func (p Project) inWorkspace() []string {
	if p.Workspace == "" || p.Workspace == "default" {
		return nil
	}
	return []string{p.Name + ":" + p.Workspace, p.Name + "/" + p.Workspace, p.Name + "-" + p.Workspace}
}

// Check finds the project's state, and says what the plan would do to its drift.
func Check(ctx context.Context, s app.Service, project Project, p plan.Proposal) (*gate.Result, error) {
	state, err := stateOf(ctx, s, project, p)
	if err != nil {
		return nil, err
	}
	p.State = state
	result, err := gate.Check(ctx, s.Ledger, s.Config, p)
	if err == nil {
		return result, addRuns(ctx, s.Ledger, result.Drift)
	}
	if !errors.Is(err, finding.ErrOtherResources) {
		return nil, err
	}
	holder, failed := stateHolding(ctx, s.Ledger, p)
	if holder != "" {
		return nil, fmt.Errorf("%w\ndid you mean %q?", err, holder)
	}
	return nil, errors.Join(fmt.Errorf("%w\ncheck --name and the workspace", err), failed)
}

// addRuns names the runs behind the drift that other pipelines made.
func addRuns(ctx context.Context, l *ledger.Ledger, drift []gate.Drift) error {
	for i, d := range drift {
		if d.Finding == nil {
			continue
		}
		run, err := trace.RunBehind(ctx, l, d.Finding)
		if err != nil {
			return err
		}
		drift[i].Run = run
	}
	return nil
}

func stateOf(ctx context.Context, s app.Service, project Project, p plan.Proposal) (string, error) {
	names := project.inWorkspace()
	// A workspace's first plan would seem to make all of the default workspace's resources again.
	if len(names) == 0 || !p.IsFirst() {
		names = append(names, project.Name)
	}
	for _, name := range names {
		if _, indexed, err := s.Ledger.State(ctx, name); indexed || err != nil {
			return name, err
		}
	}
	return newState(ctx, s, project, names, p)
}

// newState gives the first of some names that the configuration covers. A pattern covers a typo too,
// so the plan must not be of an indexed state's resources.
func newState(ctx context.Context, s app.Service, project Project, names []string, p plan.Proposal) (string, error) {
	holder, err := stateHolding(ctx, s.Ledger, p)
	if err != nil {
		return "", err
	}
	if holder != "" {
		return "", fmt.Errorf("the ledger has no state named %q, and another holds the plan's resources\ndid you mean %q?", names[0], holder)
	}
	cfg, err := withStates(ctx, s)
	if err != nil {
		return "", err
	}
	for _, name := range names {
		if statesource.Covers(cfg, name) {
			return name, nil
		}
	}
	states, err := s.Ledger.States(ctx)
	if err != nil {
		return "", err
	}
	var known []string
	for _, state := range states {
		known = append(known, state.Name)
	}
	if slices.Contains(known, project.Name) {
		return names[0], nil // a new workspace of a known project
	}
	advice := config.Suggest(names[0], known, "--name takes a state's name, not its path")
	return "", fmt.Errorf("the ledger has no state named %q, and no entry in states covers it\n%s", names[0], advice)
}

// withStates gives the configuration, or if that has no states, as in CI, the last that the ledger judged by.
func withStates(ctx context.Context, s app.Service) (*config.Config, error) {
	if len(s.Config.States) > 0 {
		return s.Config, nil
	}
	hash, err := s.Ledger.LastConfiguration(ctx)
	if hash == "" || err != nil {
		return s.Config, err
	}
	text, _, err := ingest.Configuration(ctx, s.Ledger, hash)
	if len(text) == 0 || err != nil {
		return s.Config, err
	}
	return config.Parse("the ledger's configuration", text)
}

// stateHolding names an indexed state that holds one of the plan's first few resources, or gives "".
func stateHolding(ctx context.Context, l *ledger.Ledger, p plan.Proposal) (string, error) {
	const tries = 3
	existing := slices.DeleteFunc(slices.Sorted(maps.Keys(p.Observations)), func(address string) bool { return p.Observations[address].ARN == "" })
	for _, address := range existing[:min(len(existing), tries)] {
		o := p.Observations[address]
		tenures, err := l.TenuresAt(ctx, "", ledger.AddressPattern(cmp.Or(o.MovedFrom, address)))
		if err != nil {
			return "", err
		}
		for _, t := range tenures {
			if claim := t.Spans[len(t.Spans)-1].Claim; claim != nil && claim.ARN == o.ARN {
				return t.State, nil
			}
		}
	}
	return "", nil
}
