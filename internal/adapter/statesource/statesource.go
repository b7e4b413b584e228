// Package statesource turns the configuration's states into versions that can be indexed.
package statesource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/change/wanted"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// Loader finds and reads states.
type Loader struct {
	Files blob.Finder
	// HCP reaches tfc:// locations. A program that leaves it nil refuses them, and does not link a client.
	HCP Workspaces
	// Keys, if set, gives what may decrypt a state that OpenTofu encrypted. See package statekeys.
	Keys func(context.Context, config.Encryption) state.Keys
	// Warn, if set, is told of a state that is loaded without its code. It may be called concurrently.
	Warn func(string)
}

// Workspaces are the states in HCP Terraform, at locations such as tfc://org/workspace. See package hcp.
type Workspaces interface {
	// Glob lists the workspaces that match a pattern and have a state.
	Glob(ctx context.Context, pattern string) ([]string, error)
	// OpenVersion opens a state version, the current one if that is empty, and says when it was made.
	OpenVersion(ctx context.Context, location, version string) (io.ReadCloser, time.Time, error)
}

var errNoHCP = errors.New("HCP Terraform is not available here")

// CodeError is returned with a state that was read, though its code could not be.
type CodeError struct{ error }

// Load reads a state and its code: the given S3 or HCP Terraform version, or the current one if that is empty.
// After a CodeError the version is whole, as that of a state with no code is.
func (l Loader) Load(ctx context.Context, s tenure.Source, version string) (tenure.Version, error) {
	contents, err := l.Read(ctx, s, version)
	return contents.Version, err
}

// Contents are a version of a state, with what it was made from. All but the Version hold secrets.
type Contents struct {
	Version    tenure.Version
	State      *state.State
	Code       *code.Code
	Evaluation code.Evaluation
}

// Read is Load for a caller that needs more than the ledger keeps.
func (l Loader) Read(ctx context.Context, s tenure.Source, version string) (Contents, error) {
	c, err := l.Code(ctx, s)
	if errors.Is(err, errNoCode) {
		if l.Warn != nil {
			l.Warn(err.Error())
		}
		c, err = &code.Code{}, nil
	}
	var codeErr error
	if err != nil {
		c, codeErr = &code.Code{}, CodeError{err}
	}
	for _, warning := range c.Warnings() {
		if l.Warn != nil {
			l.Warn(fmt.Sprintf("state %s: %s", s.Name, warning))
		}
	}
	state, modified, err := l.state(ctx, s, version)
	if err != nil {
		return Contents{}, err
	}
	claims := ownership.Claims(state, ownership.Scope{Account: s.Account, Region: s.Region})
	inputs := Inputs(s, state)
	evaluation := c.Evaluate(inputs)
	unapplied := wanted.AddCode(claims, c, evaluation)
	place, err := identity(s.Location)
	loaded := tenure.Version{
		Source: s, Place: place, Time: modified.UTC(), Serial: state.Serial, Lineage: state.Lineage,
		Claims: claims, Unapplied: unapplied, Lines: wanted.Lines(claims, c, inputs), Provider: l.lockedProvider(ctx, s),
	}
	return Contents{Version: loaded, State: state, Code: c, Evaluation: evaluation}, cmp.Or(err, codeErr)
}

// lockedProvider gives "" if the version is not known. A state is of use without it, so a faulty lock file is only warned of.
func (l Loader) lockedProvider(ctx context.Context, s tenure.Source) string {
	if s.Code == "" {
		return ""
	}
	version, err := code.LockedProvider(ctx, l.Files, s.Code)
	if err != nil && l.Warn != nil {
		l.Warn(fmt.Sprintf("state %s: the provider's version is not known: %v", s.Name, err))
	}
	return version
}

// state reads one version of a state, and says when it was written.
func (l Loader) state(ctx context.Context, s tenure.Source, version string) (*state.State, time.Time, error) {
	file, modified, err := l.open(ctx, s.Location, version)
	if err != nil {
		return nil, modified, fmt.Errorf("state %s: %w", s.Name, err)
	}
	var keys state.Keys
	if l.Keys != nil {
		keys = l.Keys(ctx, s.Encryption)
	}
	read, err := state.ReadWith(file, keys)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, modified, fmt.Errorf("read state %s: %w", s.Location, err)
	}
	return read, modified, nil
}

func (l Loader) open(ctx context.Context, location, version string) (io.ReadCloser, time.Time, error) {
	switch {
	case !strings.HasPrefix(location, hcpScheme):
		return l.Files.OpenVersion(ctx, location, version)
	case l.HCP == nil:
		return nil, time.Time{}, errNoHCP
	}
	return l.HCP.OpenVersion(ctx, location, version)
}
