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

	var trailErr error
	if len(paths) > 0 {
		trailErr = seen.readTrail(ctx, scanner, paths)
		seen.Trail = trailErr == nil
	}
	return len(sources), Warnings(file, seen), errors.Join(stateErr, trailErr)
}

// findConfigured finds the states. If that fails, it tries each entry alone, to name the lines at fault.
func findConfigured(ctx context.Context, loader statesource.Loader, file *config.File) ([]tenure.Source, error) {
	states, together := loader.Find(ctx, file.Config, nil)
	if together == nil {
		return states, nil
	}
	var errs []error
	for i := range file.States {
		alone := *file.Config
		alone.States = file.States[i : i+1]
		if _, err := loader.Find(ctx, &alone, nil); err != nil {
			errs = append(errs, file.At(fmt.Sprintf("states[%d].source", i), err.Error()))
		}
	}
	if len(errs) == 0 {
		return nil, file.At("states", together.Error())
	}
	return nil, errors.Join(errs...)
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
