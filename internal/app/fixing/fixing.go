// Package fixing proposes the change to a state's code that keeps a finding's drift.
package fixing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/fix"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// Proposed is a proposal with what it was made for. Source is that of the state whose code is patched, and is set if there is a patch.
type Proposed struct {
	Finding  *finding.Finding
	Source   tenure.Source
	Proposal fix.Proposal
}

// Propose gives a finding, and the patch that keeps its drift. It writes nothing.
// importInto, if set, names the state whose code is to take an unmanaged resource.
func Propose(ctx context.Context, service app.Service, loader statesource.Loader, findingID, importInto string) (Proposed, error) {
	f, entries, err := service.Ledger.FindingWithEntries(ctx, findingID)
	if err != nil {
		return Proposed{}, err
	}
	in := fix.Input{State: f.Resource.State}
	in.Settings, err = service.Ledger.DriftedSettings(ctx, findingID)
	switch {
	case err != nil:
		return Proposed{}, err
	case f.Status == finding.Reconciled:
		return Proposed{Finding: f, Proposal: fix.Refusal("the finding is reconciled, so there is no drift to keep")}, nil
	case len(in.Settings) == 0:
		return Proposed{Finding: f, Proposal: fix.Refusal("the ledger does not have the finding's settings: scan its records again")}, nil
	case in.State != "" && importInto != "" && importInto != in.State:
		return Proposed{}, fmt.Errorf("the state %s holds the resource, so it cannot be imported into %s", in.State, importInto)
	}
	sources, err := loader.List(ctx, service.Config)
	if err != nil {
		return Proposed{}, err
	}
	in.Records, err = records(ctx, service.Ledger, entries)
	if err != nil {
		return Proposed{}, err
	}
	in.State = cmp.Or(in.State, importInto, onlyStateFor(fix.Located(f.Resource, in.Records), sources))
	if in.State == "" {
		reason := "no state holds the resource, and it is not known which should: name one with `driftledger fix --name STATE " + f.ID + "`"
		return Proposed{Finding: f, Proposal: fix.Refusal(reason)}, nil
	}
	i := slices.IndexFunc(sources, func(s tenure.Source) bool { return s.Name == in.State })
	if i < 0 || sources[i].Code == "" {
		return Proposed{Finding: f, Proposal: fix.Refusal(fmt.Sprintf("the configuration gives no `code` for the state %s", in.State))}, nil
	}
	in.Code, err = readDraft(ctx, loader, sources[i])
	if err != nil {
		return Proposed{}, err
	}
	in.Code.Inputs, err = loader.CurrentInputs(ctx, sources[i])
	if err != nil {
		return Proposed{}, err
	}
	in.Sharing, err = readSharing(ctx, loader, in.Code, slices.Delete(slices.Clone(sources), i, i+1))
	if err != nil && ctx.Err() == nil {
		return Proposed{Finding: f, Proposal: fix.Refusal("a patch cannot be checked against a state that may use the same files: " + err.Error())}, nil
	}
	if err != nil {
		return Proposed{}, err
	}
	if f.Resource.State == "" {
		scope := ownership.Scope{Account: sources[i].Account, Region: sources[i].Region}
		return Proposed{Finding: f, Source: sources[i], Proposal: fix.ProposeImport(in, f, scope)}, nil
	}
	return Proposed{Finding: f, Source: sources[i], Proposal: fix.Propose(in)}, nil
}

// onlyStateFor names the state that can take an unmanaged resource, if its owner has just one with code in its account and region.
func onlyStateFor(r finding.Resource, sources []tenure.Source) string {
	var names []string
	for _, s := range sources {
		there := cmp.Or(s.Account, r.Account) == r.Account && (cmp.Or(s.Region, r.Region) == r.Region || catalog.Global(r.Service))
		if s.Code != "" && s.Owner == r.Owner && there {
			names = append(names, s.Name)
		}
	}
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

func readDraft(ctx context.Context, loader statesource.Loader, s tenure.Source) (*code.Draft, error) {
	draft, err := code.ReadDraft(ctx, loader.Files, statesource.Root(s))
	if err != nil {
		return nil, fmt.Errorf("read the code of state %s: %w", s.Name, err)
	}
	draft.Repository = repositoryOf(s)
	return draft, nil
}

// repositoryOf spells a state's repository in one way, since the hosts ignore case. It is empty if the state names none.
func repositoryOf(s tenure.Source) string { return strings.ToLower(strings.TrimSpace(s.Repository)) }

// readSharing reads the code of those of the other states that share a file with a draft.
func readSharing(ctx context.Context, loader statesource.Loader, draft *code.Draft, others []tenure.Source) (map[string]*code.Draft, error) {
	sharing := map[string]*code.Draft{}
	for _, s := range others {
		bothNamed := draft.Repository != "" && s.Repository != ""
		if s.Code == "" || bothNamed && repositoryOf(s) != draft.Repository {
			continue
		}
		other, err := readDraft(ctx, loader, s)
		switch {
		case errors.Is(err, code.ErrNoCode) && !bothNamed:
			continue
		case err != nil:
			return nil, err
		case !draft.Shares(other):
			continue
		}
		other.Inputs, err = loader.CurrentInputs(ctx, s)
		if err != nil {
			return nil, err
		}
		sharing[s.Name] = other
	}
	return sharing, nil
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
