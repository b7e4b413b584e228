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

// ConfigText reads a configuration file, stopping once it is too large for config.Parse to accept.
func ConfigText(ctx context.Context, files Files, location string) ([]byte, time.Time, error) {
	body, modified, err := files.Open(ctx, location)
	if err != nil {
		return nil, modified, err
	}
	text, err := io.ReadAll(io.LimitReader(body, config.MaxSize+1))
	if err := errors.Join(err, body.Close()); err != nil {
		return nil, modified, fmt.Errorf("read %s: %w", location, err)
	}
	return text, modified, nil
}
