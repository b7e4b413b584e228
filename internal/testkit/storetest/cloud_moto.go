//go:build integration

package storetest

import (
	"testing"

	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// Cloud is the stand-in that Each uses: kumo or, under the build tag integration, the stricter moto.
func Cloud(t testing.TB) *standin.Cloud {
	t.Helper()
	return standin.Moto(t)
}
