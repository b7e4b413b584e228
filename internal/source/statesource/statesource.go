// Package statesource turns the configuration's states into versions that can be indexed.
package statesource

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/drift/ownership"
	"github.com/driftledger/driftledger/internal/drift/tenure"
	"github.com/driftledger/driftledger/internal/source/blob"
	"github.com/driftledger/driftledger/internal/source/tfcode"
	"github.com/driftledger/driftledger/internal/tfstate"
)

// Source is one state: a configuration entry with its glob expanded and its captures filled in.
// Its Name depends only on the entry and the Location, so other files never alter it.
// Its Code is resolved against the configuration's folder.
type Source struct {
	config.State
	Location string // the resolved path or URL
	// CodeCaptured means that Code was filled in from the Location, so nobody has said that it exists.
	CodeCaptured bool
}

// Version is what one state held at one time.
type Version struct {
	Source
	// Place is the Location, but the same for every spelling of a file's path, from any folder.
	Place   string
	Time    time.Time
	Serial  int64
	Lineage string // which Terraform gave the state when it made it
	Claims  []ownership.Claim
	// Unapplied is what the code wants beyond the claims. It is nil if no code was read.
	Unapplied *tenure.Unapplied
}

// Loader finds and reads states.
type Loader struct {
	Files blob.Finder
	// HCP reaches tfc:// locations. A program that leaves it nil refuses them, and does not link a client.
	HCP Workspaces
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

// Load reads a state and its code: the given S3 or HCP Terraform version, or the current one if that is empty.
func (l Loader) Load(ctx context.Context, s Source, version string) (Version, error) {
	code, err := l.Code(ctx, s)
	if errors.Is(err, errNoCode) {
		if l.Warn != nil {
			l.Warn(err.Error())
		}
		code, err = &tfcode.Code{}, nil
	}
	if err != nil {
		return Version{}, err
	}
	file, modified, err := l.open(ctx, s.Location, version)
	if err != nil {
		return Version{}, fmt.Errorf("state %s: %w", s.Name, err)
	}
	state, err := tfstate.Read(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return Version{}, fmt.Errorf("read state %s: %w", s.Location, err)
	}
	claims := ownership.Claims(state, ownership.Scope{Account: s.Account, Region: s.Region})
	unapplied := addCode(claims, code, code.Evaluate(s.Inputs(state)))
	place, err := identity(s.Location)
	return Version{Source: s, Place: place, Time: modified.UTC(), Serial: state.Serial, Lineage: state.Lineage, Claims: claims, Unapplied: unapplied}, err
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
