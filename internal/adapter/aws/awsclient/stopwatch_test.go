package awsclient_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
)

func TestOverlappingCallsCountOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var watch awsclient.Stopwatch
		time.Sleep(time.Hour)
		endFirst := watch.Begin()
		time.Sleep(time.Second)
		endSecond := watch.Begin()
		time.Sleep(time.Second)
		endFirst()
		time.Sleep(time.Second)
		endSecond()
		time.Sleep(time.Hour)
		if got := watch.Elapsed(); got != 3*time.Second {
			t.Errorf("got %s, want 3s", got)
		}
	})
}
