package jobsfn

import (
	"context"
	"errors"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/aws/kmskey"
	"github.com/driftledger/driftledger/internal/app/sealing"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/lambda"
)

// sealJob seals what is new, and copies each seal to a bucket where it cannot be replaced. It seals nothing
// unless the ledger still holds that bucket's last seal.
func sealJob(rt *lambda.Runtime) job {
	return func(ctx, stop context.Context) error {
		name, err := rt.Setting("DRIFTLEDGER_SEAL_BUCKET")
		if err != nil {
			return err
		}
		bucket := sealing.Bucket{Client: awsclient.S3(rt.AWS), Name: name, Log: rt.Log}
		last, err := bucket.Last(ctx, rt.Ledger)
		if err != nil {
			return err
		}
		// Seals that are already made are published even if no more can be.
		return errors.Join(sealNew(stop, rt, last), bucket.Publish(ctx, rt.Ledger, last))
	}
}

// sealBacklogJob carries on where sealJob ran out of time. Otherwise it costs one read.
func sealBacklogJob(rt *lambda.Runtime) job {
	carryOn := sealJob(rt)
	return func(ctx, stop context.Context) error {
		if unfinished, err := seal.LogOf(rt.Ledger).Unfinished(ctx); !unfinished {
			return err
		}
		return carryOn(ctx, stop)
	}
}

func sealNew(stop context.Context, rt *lambda.Runtime, last *seal.Signed) error {
	id, err := rt.Setting("DRIFTLEDGER_SEAL_KEY")
	if err != nil {
		return err
	}
	key, err := kmskey.Open(stop, rt.AWS, id)
	if err != nil {
		return err
	}
	made, err := seal.LogOf(rt.Ledger).Seal(stop, key, seal.Options{Earlier: last, TrustClock: true})
	for _, s := range made {
		rt.Log.InfoContext(stop, "sealed", "number", s.Number, "entries", s.Entries(), "hash", s.Hash())
	}
	if errors.Is(err, seal.ErrOtherSealer) || stop.Err() != nil && len(made) > 0 {
		return nil
	}
	return err
}
