//go:build integration

package integration

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/integration/applied"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// apply applies testdata/main.tf and a copy of infra/ to moto.
func apply(t *testing.T) (*standin.Cloud, applied.State) {
	t.Helper()
	cloud, dir := standin.Moto(t), t.TempDir()
	write := func(name string, data []byte) {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o750))
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	write("main.tf", readFile(t, "testdata", "main.tf"))
	write("infra/moto_override.tf", readFile(t, "testdata", "moto_override.tf"))
	write("infra/modules/forwarder/moto_override.tf", readFile(t, "testdata", "forwarder_override.tf"))
	write("driftledger.yaml", sampleEstate(t).config)
	check(t, fs.WalkDir(os.DirFS(".."), "infra", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."): // what an init left
			return fs.SkipDir
		case !entry.IsDir():
			write(name, readFile(t, "..", name))
		}
		return nil
	}))

	// moto only stores a function's code. What runs is this machine's build of it, under the emulator.
	var code bytes.Buffer
	archive := zip.NewWriter(&code)
	_, err := archive.Create("bootstrap")
	check(t, errors.Join(err, archive.Close()))
	functions, err := os.ReadDir("../functions")
	check(t, err)
	for _, function := range functions {
		write("dist/"+function.Name()+".zip", code.Bytes())
	}
	return cloud, applied.Apply(t, cloud, dir)
}
