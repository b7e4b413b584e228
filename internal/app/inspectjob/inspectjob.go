// Package inspectjob decides what a deployment reads through the provider, and when: a finding's resource soon after
// it changes, and each day those of all open findings and, if asked, whole states.
package inspectjob

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app/inspecting"
	"github.com/driftledger/driftledger/internal/finding"
)

// Worker reads for one deployment.
type Worker struct {
	Reader inspecting.Reader
	// Prepare makes the provider ready to run. It is called only when there is something to read.
	Prepare func(context.Context) error
	// Read is the Reader's, or stands in for it.
	Read func(context.Context, *inspecting.State, []string) (inspecting.Inspection, error)
	Log  *slog.Logger
}

// errNotConfigured means that the ledger knows a state that the configuration no longer has.
var errNotConfigured = errors.New("the state is not in the configuration")

// open loads a state, and makes sure that the ledger has the version that readings will be compared with.
func (w Worker) open(ctx context.Context, name string) (*inspecting.State, error) {
	service := w.Reader.Service
	indexed, _, err := service.Ledger.State(ctx, name)
	if err != nil {
		return nil, err
	}
	source, ok := statesource.At(service.Config, indexed.Location)
	if !ok || source.Name != name {
		return nil, fmt.Errorf("%s: %w", name, errNotConfigured)
	}
	state, err := w.Reader.OpenSource(ctx, source)
	if err != nil {
		return nil, err
	}
	_, err = service.IndexState(ctx, state.Version)
	return state, err
}

// isGone reports whether a state could not be opened because there is no such state any more. No retry mends that.
func isGone(err error) bool {
	return errors.Is(err, errNotConfigured) || errors.Is(err, fs.ErrNotExist)
}

func (w Worker) addressesOf(ctx context.Context, state *inspecting.State, findings []*finding.Finding) ([]string, error) {
	var all []string
	for _, f := range findings {
		addresses, err := w.Reader.AddressesOf(ctx, state, f)
		if err != nil {
			return nil, err
		}
		all = append(all, addresses...)
	}
	return all, nil
}

// read logs what came of reading some addresses, and counts the reads that failed.
func (w Worker) read(ctx context.Context, state *inspecting.State, addresses []string) (failed int, err error) {
	found, err := w.Read(ctx, state, addresses)
	if err != nil {
		return 0, err
	}
	for _, result := range found.Results {
		if result.Failed {
			failed++
			w.Log.WarnContext(ctx, "resource is unchecked", "state", state.Version.Name, "address", result.Address, "reason", result.Reason)
		}
	}
	w.Log.InfoContext(ctx, "resources read", "state", state.Version.Name, "resources", len(found.Results), "failed", failed,
		"findings_opened", found.Tally.Opened, "findings_closed", found.Tally.Closed)
	return failed, nil
}
