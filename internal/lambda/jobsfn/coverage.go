package jobsfn

import (
	"context"

	"github.com/driftledger/driftledger/internal/adapter/aws/estate"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/lambda"
)

// coverageJob lists the live estate, and stores the day's snapshot. A second run replaces it.
func coverageJob(rt *lambda.Runtime) job {
	return func(ctx, stop context.Context) error {
		source, err := rt.Setting("DRIFTLEDGER_INVENTORY")
		if err != nil {
			return err
		}
		cfg, err := rt.Config.Get(stop)
		if err != nil {
			return err
		}
		listed, err := estate.List(stop, rt.AWS, source)
		if err != nil {
			return err
		}
		result, err := coverage.Measure(ctx, rt.Ledger, cfg, listed, rt.Now())
		if err != nil {
			return err
		}
		rt.Log.InfoContext(ctx, "measured coverage", "managed", result.Total.Managed, "unmanaged", result.Total.Unmanaged, "partial", result.Partial)
		return coverage.Save(ctx, rt.Ledger, result.Snapshot)
	}
}
