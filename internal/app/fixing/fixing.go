// Package fixing proposes the change to a state's code that keeps a finding's drift.
package fixing

import (
	"context"
	"fmt"
	"slices"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/fix"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// Propose gives a finding, and the patch that keeps its drift. It writes nothing.
func Propose(ctx context.Context, service app.Service, loader statesource.Loader, findingID string) (*finding.Finding, fix.Proposal, error) {
	f, entries, err := service.Ledger.FindingWithEntries(ctx, findingID)
	if err != nil {
		return nil, fix.Proposal{}, err
	}
	in := fix.Input{State: f.Resource.State}
	in.Settings, err = service.Ledger.DriftedSettings(ctx, findingID)
	switch {
	case err != nil:
		return nil, fix.Proposal{}, err
	case f.Status == finding.Reconciled:
		return f, fix.Refusal("the finding is reconciled, so there is no drift to keep"), nil
	case len(in.Settings) == 0:
		return f, fix.Refusal("the ledger does not have the finding's settings: scan its records again"), nil
	case in.State == "":
		return f, fix.Refusal("no state holds the resource, so there is no code to patch: `driftledger show " + f.ID + "` says how to import it"), nil
	}
	sources, err := loader.Find(ctx, service.Config, nil)
	if err != nil {
		return nil, fix.Proposal{}, err
	}
	i := slices.IndexFunc(sources, func(s tenure.Source) bool { return s.Name == in.State })
	if i < 0 || sources[i].Code == "" {
		return f, fix.Refusal(fmt.Sprintf("the configuration gives no `code` for the state %s", in.State)), nil
	}
	in.Code, in.Sharing, err = readCode(ctx, loader, sources[i], sources)
	if err != nil {
		return nil, fix.Proposal{}, err
	}
	in.Records, err = records(ctx, service.Ledger, entries)
	if err != nil {
		return nil, fix.Proposal{}, err
	}
	return f, fix.Propose(in), nil
}

// readCode reads a state's code, and that of the other states which share a file with it.
func readCode(ctx context.Context, loader statesource.Loader, own tenure.Source, all []tenure.Source) (*code.Draft, map[string]*code.Draft, error) {
	draft, err := code.ReadDraft(ctx, loader.Files, own.Code, own.VarFiles...)
	if err != nil {
		return nil, nil, fmt.Errorf("read the code of state %s: %w", own.Name, err)
	}
	draft.Inputs, err = loader.CurrentInputs(ctx, own)
	if err != nil {
		return nil, nil, err
	}
	sharing := map[string]*code.Draft{}
	for _, s := range all {
		if s.Name == own.Name || s.Code == "" {
			continue
		}
		other, err := code.ReadDraft(ctx, loader.Files, s.Code, s.VarFiles...)
		if err != nil && !s.CodeCaptured { // Find has passed it, so a captured folder is only absent
			return nil, nil, fmt.Errorf("read the code of state %s: %w", s.Name, err)
		}
		if err != nil || !draft.Shares(other) {
			continue
		}
		other.Inputs, err = loader.CurrentInputs(ctx, s)
		if err != nil {
			return nil, nil, err
		}
		sharing[s.Name] = other
	}
	return draft, sharing, nil
}

// records gives the stored records of a finding's entries, oldest first.
func records(ctx context.Context, l *ledger.Ledger, entries []*finding.Entry) ([]*cloudtrail.Record, error) {
	var keys []string
	for _, entry := range entries {
		if entry.Change != "" {
			keys = append(keys, entry.Change)
		}
	}
	revisions, err := l.Latest(ctx, keys)
	var all []*cloudtrail.Record
	for _, key := range keys {
		if r := revisions[key]; r != nil {
			all = append(all, r.Observation.Record)
		}
	}
	return all, err
}
