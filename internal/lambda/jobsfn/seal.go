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

// sealJob seals what is new, and copies each seal to a bucket where it cannot be replaced.
func sealJob(rt *lambda.Runtime) job {
	return func(ctx, stop context.Context) error {
		bucket, err := rt.Setting("DRIFTLEDGER_SEAL_BUCKET")
		if err != nil {
			return err
		}
		// Seals that are already made are published even if no more can be.
		return errors.Join(sealNew(stop, rt), sealing.Publish(ctx, rt.Ledger, awsclient.S3(rt.AWS), bucket, rt.Log))
	}
}

func sealNew(stop context.Context, rt *lambda.Runtime) error {
	id, err := rt.Setting("DRIFTLEDGER_SEAL_KEY")
	if err != nil {
		return err
	}
	key, err := kmskey.Open(stop, rt.AWS, id)
	if err != nil {
		return err
	}
	made, err := seal.LogOf(rt.Ledger).Seal(stop, key, seal.Options{})
	for _, s := range made {
		rt.Log.InfoContext(stop, "sealed", "number", s.Number, "entries", s.Entries(), "hash", s.Hash())
	}
	if errors.Is(err, seal.ErrOtherSealer) || stop.Err() != nil && len(made) > 0 {
		return nil
	}
	return err
}
