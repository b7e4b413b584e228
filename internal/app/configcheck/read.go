package configcheck

import (
	"context"
	"errors"
	"fmt"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/app/survey"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
)

// Check reads a configuration's states, and the trail at paths if there are any, and counts the states.
// Its warnings stand even if something could not be read.
func Check(ctx context.Context, scanner scan.Scanner, file *config.File, paths []string) (states int, _ []*config.Mistake, _ error) {
	var seen Seen
	sources, stateErr := findConfigured(ctx, scanner.Loader, file)
	stateErr = errors.Join(stateErr, scanner.EachState(ctx, sources, func(v tenure.Version) {
		for i := range v.Claims {
			seen.Claim(&v.Claims[i])
		}
	}))
	seen.States = stateErr == nil
	for _, source := range sources {
		seen.Locations = append(seen.Locations, source.Location)
	}

	var trailErr error
	if len(paths) > 0 {
		trailErr = seen.readTrail(ctx, scanner, paths)
		seen.Trail = trailErr == nil
	}
	return len(sources), Warnings(file, seen), errors.Join(stateErr, trailErr)
}

// findConfigured finds the states, and names the line of each entry that gives none.
func findConfigured(ctx context.Context, loader statesource.Loader, file *config.File) ([]tenure.Source, error) {
	states, missing, err := loader.Search(ctx, file.Config, nil)
	for _, m := range missing {
		err = errors.Join(err, file.At(fmt.Sprintf("states[%d].source", m.Entry), m.Err.Error()))
	}
	return states, err
}

func (s *Seen) readTrail(ctx context.Context, scanner scan.Scanner, paths []string) error {
	found, err := scanner.Find(ctx, config.Default(), nil, paths)
	if err != nil {
		return err
	}
	surveyed := survey.New()
	read, err := scanner.Each(ctx, found, func(r *cloudtrail.Record) {
		surveyed.Record(r)
		s.Record(r)
	})
	s.Roles = surveyed.Roles()
	return errors.Join(err, read.Err())
}
