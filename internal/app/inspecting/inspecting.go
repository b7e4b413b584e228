// Package inspecting reads a state's resources through the provider, and takes what it finds as evidence.
package inspecting

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/provider"
	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/inspect"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// Reader reads resources into one ledger.
type Reader struct {
	Service app.Service
	Loader  statesource.Loader
	// Provider is the one that each state's code has installed, if its Path is empty.
	Provider provider.Executable
	// Inspector has the role and the bounds. Its Provider and Now are filled in.
	Inspector inspect.Inspector
}

// State is the current version of a state, ready to be read.
type State struct {
	*inspect.Stack
	Version  tenure.Version
	provider provider.Executable
}

// Open loads a configured state with its code, and finds the provider to read it with.
func (r Reader) Open(ctx context.Context, name string) (*State, error) {
	sources, err := r.Loader.List(ctx, r.Service.Config)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, source := range sources {
		if source.Name == name {
			return r.OpenSource(ctx, source)
		}
		names = append(names, source.Name)
	}
	if len(names) == 0 {
		return nil, errors.New("the configuration names no state\ngive it an entry in `states`, with its `code`: `driftledger init` drafts one")
	}
	return nil, fmt.Errorf("the configuration has no state named %q\n%s", name, config.Suggest(name, names, "--name takes a state's name, not its path"))
}

// OpenSource is Open for a state that has been found.
func (r Reader) OpenSource(ctx context.Context, source tenure.Source) (*State, error) {
	executable, err := r.providerFor(ctx, source)
	if err != nil {
		return nil, fmt.Errorf("state %s: %w", source.Name, err)
	}
	loaded, err := r.Loader.Read(ctx, source, "")
	if err != nil {
		return nil, err
	}
	return &State{Stack: inspect.NewStack(loaded.Version, loaded.State, loaded.Code, loaded.Evaluation), Version: loaded.Version, provider: executable}, nil
}

func (r Reader) providerFor(ctx context.Context, source tenure.Source) (provider.Executable, error) {
	const advice = "name the provider's executable with --provider"
	executable, locked := r.Provider, ""
	var err error
	if source.Code != "" {
		locked, err = code.LockedProvider(ctx, r.Loader.Files, source.Code)
	}
	switch {
	case err != nil:
		return executable, err
	case executable.OlderThan(locked):
		return executable, fmt.Errorf("%w: its code is locked to version %s, and the provider is %s", inspect.ErrNewerState, locked, executable.Version())
	case executable.Path != "":
		return executable, nil
	case source.Code == "" || strings.HasPrefix(source.Code, "s3://"):
		return executable, fmt.Errorf("it has no `code` on this machine\n%s", advice)
	}
	executable.Path, err = provider.Installed(source.Code, locked)
	if err != nil {
		return executable, fmt.Errorf("%w\nrun `terraform init` there, or %s", err, advice)
	}
	return executable, nil
}

// Inspection is what some reads found, by address, and what that did to the findings.
type Inspection struct {
	Results []inspect.Result
	Tally   ingest.Tally
}

// Read reads some of a state's instances, and stores each batch as it comes. After an error, it gives what it had stored.
func (r Reader) Read(ctx context.Context, s *State, addresses []string) (Inspection, error) {
	var done Inspection
	inspector := r.Inspector
	inspector.Provider, inspector.Now = s.provider, r.Service.Now
	for batch, err := range inspector.Inspect(ctx, s.Stack, addresses) {
		if err != nil {
			return done, fmt.Errorf("state %s: %w", s.Version.Name, err)
		}
		batch.Reading.Against = s.Version.Time.Truncate(time.Second)
		tally, err := r.Service.Ingester().Reading(ctx, batch.Reading)
		done.Tally.Add(tally)
		if err != nil {
			return done, err
		}
		done.Results = append(done.Results, batch.Results...)
	}
	slices.SortFunc(done.Results, func(a, b inspect.Result) int { return strings.Compare(a.Address, b.Address) })
	return done, r.setApartUnapplied(ctx, s, done.Results)
}

// setApartUnapplied asks the ledger which of the values that the state has too are drift: those of a resource whose
// finding is open. The reading has opened one if a refresh took drift in.
func (r Reader) setApartUnapplied(ctx context.Context, s *State, results []inspect.Result) error {
	var open []string
	for f, err := range r.OpenFindings(ctx, s.Version.Name) {
		if err != nil {
			return err
		}
		open = append(open, f.Resource.Address)
	}
	drifted := s.WithFamilies(open...)
	for i := range results {
		if _, isDrift := slices.BinarySearch(drifted, results[i].Address); !isDrift {
			results[i].SetApartUnapplied()
		}
	}
	return nil
}

// OpenFindings gives those of a state's findings that are not reconciled.
func (r Reader) OpenFindings(ctx context.Context, state string) iter.Seq2[*finding.Finding, error] {
	return r.Service.Ledger.Findings(ctx, ledger.FindingFilter{State: state, Statuses: finding.UnreconciledStatuses(), Brief: true})
}

// AddressesOf gives the instances that have a say in a finding: its resource, and that resource's parts.
func (r Reader) AddressesOf(ctx context.Context, s *State, f *finding.Finding) ([]string, error) {
	settings, err := r.Service.Ledger.DriftedSettings(ctx, f.ID)
	addresses := []string{f.Resource.Address}
	for _, drifted := range settings {
		if drifted.Holder.State == s.Version.Name {
			addresses = append(addresses, drifted.Holder.Address)
		}
	}
	return s.WithFamilies(addresses...), err
}

// Settled gives the time from which AWS can be trusted to show the latest recorded change of any of a state's open findings.
func (r Reader) Settled(ctx context.Context, state string) (time.Time, error) {
	var settled time.Time
	for f, err := range r.OpenFindings(ctx, state) {
		if err != nil {
			return settled, err
		}
		// A change that is dated in the future cannot be waited for.
		if due := f.ChangedAt.Add(finding.Propagation); f.Changes > 0 && due.After(settled) && due.Sub(r.Service.Now()) <= 2*finding.Propagation {
			settled = due
		}
	}
	return settled, nil
}
