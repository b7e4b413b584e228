package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
)

// DraftFrom reads states and records, and drafts the configuration that is to be kept in a file.
func DraftFrom(ctx context.Context, scanner scan.Scanner, found scan.Inputs, file string) (Draft, scan.Reading, error) {
	seen := New()
	err := scanner.EachState(ctx, found.States, func(v tenure.Version) {
		seen.State(v.Name, relativeTo(filepath.Dir(file), v.Location), v.Claims)
	})
	if err != nil {
		return Draft{}, scan.Reading{}, err
	}
	read, err := scanner.Each(ctx, found, seen.Record)
	if err != nil {
		return Draft{}, read, err
	}
	draft := seen.Draft()
	if _, err := config.Parse(file, []byte(draft.Text)); err != nil {
		return Draft{}, read, fmt.Errorf("the draft would not be valid, so it was not written: %w", err)
	}
	return draft, read, nil
}

// relativeTo respells a relative path for a configuration that is kept in dir.
func relativeTo(dir, location string) string {
	if strings.Contains(location, "://") || filepath.IsAbs(location) {
		return location
	}
	from, errFrom := filepath.Abs(dir)
	to, errTo := filepath.Abs(location)
	relative, err := filepath.Rel(from, to)
	if errors.Join(errFrom, errTo, err) != nil {
		return cmp.Or(to, location)
	}
	return filepath.ToSlash(relative)
}
