package indexfn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// inbox is the folder for plans, in the bucket that holds the configuration.
func (h handler) inbox() string {
	bucket, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(h.Getenv("DRIFTLEDGER_CONFIG")), "s3://"), "/")
	return "s3://" + bucket + "/plans/"
}

// takePlan takes the object at STATE/NAME in the inbox. A state's name may hold slashes.
// Whatever would make `driftledger plan` fail fails the message, so that an alarm tells of it.
func (h handler) takePlan(ctx context.Context, service app.Service, o object, key string) error {
	slash := strings.LastIndexByte(key, '/')
	if slash == len(key)-1 { // a folder marker
		return nil
	}
	state := key[:max(slash, 0)]
	if err := app.RequireState(ctx, h.Ledger, state, ": put plans at plans/STATE/NAME.json"); err != nil {
		return fmt.Errorf("%s: %w", o.location, err)
	}
	body, uploaded, err := h.Files.OpenVersion(ctx, o.location, o.version)
	if errors.Is(err, fs.ErrNotExist) {
		h.Log.WarnContext(ctx, "plan is gone", "location", o.location)
		return nil
	}
	if err != nil {
		return err
	}
	_, tally, err := service.TakePlan(ctx, state, key[slash+1:], body, time.Time{}, uploaded)
	err = errors.Join(err, body.Close())
	if why, ok := errors.AsType[plan.Inconclusive](err); ok {
		h.Log.WarnContext(ctx, "plan is inconclusive", "location", o.location, "reason", why)
		return nil
	}
	if err != nil {
		return fmt.Errorf("take %s: %w", o.location, err)
	}
	h.Log.InfoContext(ctx, "plan taken", "state", state, "location", o.location, "findings_closed", tally.Closed, "findings_opened", tally.Opened)
	return nil
}
