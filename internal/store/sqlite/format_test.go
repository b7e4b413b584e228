package sqlite_test

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/store"
)

// markedFile is a ledger as another process sees it.
type markedFile struct {
	t    *testing.T
	path string
	db   *sql.DB
}

// ofFormat1 makes a file that holds one item.
func ofFormat1(t *testing.T) markedFile {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ledger.db")
	s := open(t, path)
	check(t, errors.Join(s.Commit(t.Context(), next(1)), s.Close()))
	db, err := sql.Open("sqlite3", path)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	f := markedFile{t, path, db}
	f.mark(1)
	return f
}

func (f markedFile) mark(format int) {
	f.t.Helper()
	_, err := f.db.ExecContext(f.t.Context(), fmt.Sprint("PRAGMA user_version = ", format))
	check(f.t, err)
}

func (f markedFile) expect(when string, want int) {
	f.t.Helper()
	var got int
	check(f.t, f.db.QueryRowContext(f.t.Context(), "PRAGMA user_version").Scan(&got))
	if got != want {
		f.t.Errorf("%s: format %d, want %d", when, got, want)
	}
}

func TestTheFirstWriteRaisesAnOlderFormat(t *testing.T) {
	put := func(s store.Store) error {
		_, err := s.Put(t.Context(), next(2))
		return err
	}
	for name, write := range map[string]func(store.Store) error{
		"put":    put,
		"commit": func(s store.Store) error { return s.Commit(t.Context(), next(2)) },
		"batch":  func(s store.Store) error { return s.Batch(t.Context(), put) },
	} {
		t.Run(name, func(t *testing.T) {
			file := ofFormat1(t)
			s := open(t, file.path)
			check(t, s.Batch(t.Context(), func(s store.Store) error {
				if version(t, s) != 1 {
					t.Error("the item is lost")
				}
				return s.Commit(t.Context())
			}))
			file.expect("after reading", 1)

			undone := errors.New("undone")
			err := s.Batch(t.Context(), func(s store.Store) error { return errors.Join(put(s), undone) })
			if !errors.Is(err, undone) {
				t.Fatal(err)
			}
			file.expect("after a batch that failed", 1)

			check(t, write(s))
			file.expect("after a write", store.Format)
		})
	}
}

func TestAFormatRaisedFurtherMeanwhileIsNotLowered(t *testing.T) {
	file := ofFormat1(t)
	s := open(t, file.path)
	file.mark(store.Format + 1)
	err := s.Commit(t.Context(), next(2))
	if err == nil || !strings.Contains(err.Error(), "upgrade driftledger") || version(t, s) != 1 {
		t.Errorf("got %v and version %d", err, version(t, s))
	}
	file.expect("after a refused write", store.Format+1)
}
