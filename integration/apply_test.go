//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/driftledger/driftledger/internal/testkit/applied"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// apply has `make deploy` apply testdata/ and a copy of infra/ to moto.
func apply(t *testing.T) (*standin.Cloud, applied.State, []apiCall) {
	t.Helper()
	cloud, dir := standin.Moto(t), t.TempDir()
	write := func(name string, data []byte) {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o750))
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	write("main.tf", readFile(t, "testdata", "main.tf"))
	write("owner.tf", readFile(t, "testdata", "owner.tf"))
	write("infra/modules/stackset/moto_override.tf", readFile(t, "testdata", "stackset_override.tf"))
	write("infra/moto_override.tf", readFile(t, "testdata", "moto_override.tf"))
	write("infra/modules/forwarder/moto_override.tf", readFile(t, "testdata", "forwarder_override.tf"))
	write("driftledger.yaml", sampleEstate(t).config)
	copyInfra(t, "..", write)

	// moto only stores the zips. What runs is this machine's build of each function, under the emulator.
	repository, err := filepath.Abs("..")
	check(t, err)
	check(t, os.Symlink(filepath.Join(repository, "dist"), filepath.Join(dir, "dist")))

	recorder := callRecorder{t: t}
	state := applied.Deploy(t, cloud.Through(t, recorder.layer), repository, dir)
	return cloud, state, recorder.calls
}
