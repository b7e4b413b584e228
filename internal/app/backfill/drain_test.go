package backfill_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/driftledger/driftledger/internal/adapter/aws/queue"
	"github.com/driftledger/driftledger/internal/app/backfill"
)

func TestDrain(t *testing.T) {
	for name, c := range map[string]struct {
		depths []queue.Depth // the last one stays
		read   int64
		fails  bool
	}{
		"an early zero is not believed": {[]queue.Depth{{}, {Waiting: 5}, {Taken: 2}, {}}, 5, false},
		"nothing reads the queue":       {[]queue.Depth{{Waiting: 5}}, 0, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			var polls int
			var read int64
			err := backfill.Drain(t.Context(), func(context.Context) (queue.Depth, error) {
				polls++
				return c.depths[min(polls, len(c.depths))-1], nil
			}, func(n int64) { read += n })
			if (err != nil) != c.fails || read != c.read {
				t.Errorf("%s: %d were read: %v", name, read, err)
			}
		})
	}
}
