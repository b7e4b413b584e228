package jobsfn

import (
	"context"

	"github.com/driftledger/driftledger/internal/adapter/aws/estate"
	"github.com/driftledger/driftledger/internal/app/snapshot"
	"github.com/driftledger/driftledger/internal/lambda"
)

// coverageJob lists the live estate, and stores the day's snapshot. A second run replaces it.
func coverageJob(rt *lambda.Runtime) job {
	return func(ctx, stop context.Context) error {
		source, err := rt.Setting("DRIFTLEDGER_INVENTORY")
		if err != nil {
			return err
		}
		service, err := rt.Service(stop)
		if err != nil {
			return err
		}
		listed, err := estate.List(stop, rt.AWS, source)
		if err != nil {
			return err
		}
		result, err := snapshot.Take(ctx, service, listed)
		if err != nil {
			return err
		}
		rt.Log.InfoContext(ctx, "measured coverage", "managed", result.Total.Managed, "unmanaged", result.Total.Unmanaged, "partial", result.Partial)
		if result.Partial != "" {
			rt.Log.WarnContext(ctx, "the inventory is partial, so no snapshot is stored", "reason", result.Partial)
		}
		return nil
	}
}
