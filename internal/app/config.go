package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/driftledger/driftledger/internal/config"
)

// Files opens a path or an s3:// location, and tells when it was last written.
type Files interface {
	Open(ctx context.Context, location string) (io.ReadCloser, time.Time, error)
}

// ConfigText reads a configuration file, and tells when it was last written.
func ConfigText(ctx context.Context, files Files, location string) ([]byte, time.Time, error) {
	body, modified, err := files.Open(ctx, location)
	if err != nil {
		return nil, modified, err
	}
	text, err := config.ReadText(location, body)
	if err := errors.Join(err, body.Close()); err != nil {
		return nil, modified, err
	}
	return text, modified, nil
}

// Without its configuration driftledger trusts no pipeline, so each change of one would be amended to
// drift, and an amendment stays on record for good. A blank file is therefore taken for a missing one:
// it is more likely a failed write than a wish to trust nothing.

// ParseDeployedConfig reads the configuration of a deployment, which may not be without one.
func ParseDeployedConfig(location string, text []byte) (*config.Config, error) {
	cfg, err := config.Parse(location, text)
	if err == nil && cfg.Blank {
		return nil, fmt.Errorf("%s is empty: write at least version: 1", location)
	}
	return cfg, err
}

// RefuseLostConfiguration fails if the configuration is missing or blank though the ledger's latest
// change was judged under one, as happens when a command is run from the wrong folder.
func (s Service) RefuseLostConfiguration(ctx context.Context) error {
	if !s.Config.Blank {
		return nil
	}
	last, err := s.Ledger.LastConfiguration(ctx)
	if err != nil || last == "" || last == s.Config.Hash {
		return err
	}
	return errors.New("the ledger's changes were judged under a configuration, and there is none here or it is empty, so a pipeline's change would become drift\n" +
		"name yours with --config")
}

// RefuseEmptyConfiguration keeps stored changes from being judged again under no rules at all.
func RefuseEmptyConfiguration(cfg *config.Config) error {
	if cfg.Hash == config.Default().Hash {
		return errors.New("there is no configuration, or it is empty, so every pipeline's change would become drift\nname yours with --config")
	}
	return nil
}
