package wholefile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/driftledger/driftledger/internal/adapter/wholefile"
)

func holds(t *testing.T, name, want string, files int) {
	t.Helper()
	if got, err := os.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("it holds %q (%v), want %q", got, err, want)
	}
	if entries, err := os.ReadDir(filepath.Dir(name)); err != nil || len(entries) != files {
		t.Errorf("its folder holds %v (%v)", entries, err)
	}
}

func TestWholeOrNotAtAll(t *testing.T) {
	name := filepath.Join(t.TempDir(), "out")
	full := errors.New("the disk is full")
	half := func(w io.Writer) error { return errors.Join(wholefile.Bytes([]byte("ha"))(w), full) }
	if err := wholefile.Create(name, 0o600, half); !errors.Is(err, full) {
		t.Fatal(err)
	}
	if err := wholefile.Create(name, 0o600, wholefile.Bytes([]byte("old"))); err != nil {
		t.Fatal(err)
	}
	if err := wholefile.Create(name, 0o600, wholefile.Bytes([]byte("new"))); !errors.Is(err, fs.ErrExist) {
		t.Fatal(err)
	}
	if err := wholefile.Replace(name, 0o600, half); !errors.Is(err, full) {
		t.Fatal(err)
	}
	holds(t, name, "old", 1)

	if err := os.Symlink(name, name+".link"); err != nil {
		t.Skip(err)
	}
	if err := wholefile.Replace(name+".link", 0o600, wholefile.Bytes([]byte("new"))); err != nil {
		t.Fatal(err)
	}
	holds(t, name, "new", 2)
}
