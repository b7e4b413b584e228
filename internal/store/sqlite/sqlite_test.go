package sqlite_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/ncruces/go-sqlite3/driver"
	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/store/sqlite"
)

var key = store.At("p", "s")

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, path string) *sqlite.Store {
	t.Helper()
	s, err := sqlite.Open(t.Context(), path)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func version(t *testing.T, s store.Store) int64 {
	t.Helper()
	items, err := s.Get(t.Context(), key)
	check(t, err)
	return items[key].Version
}

func next(version int64) store.Write {
	return store.Write{Item: store.Item{Key: key, Version: version, Body: []byte("plain text")}, If: store.IfNext}
}

func TestTheFileIsPrivateAndOutlivesTheStore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my ledger?#%41.db")
	if _, err := sqlite.OpenExisting(t.Context(), path); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("OpenExisting of no file: %v", err)
	}
	s := open(t, path)
	check(t, s.Commit(t.Context(), next(1)))
	for _, name := range []string{path, path + "-wal"} {
		info, err := os.Stat(name)
		check(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
	check(t, s.Close())
	data, err := os.ReadFile(path)
	check(t, err)
	if !bytes.Contains(data, []byte("plain text")) || version(t, open(t, path)) != 1 {
		t.Error("the item is not in the file")
	}
}

func TestOtherFilesAreRefusedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	run := func(name, statement string) {
		db, err := sql.Open("sqlite3", filepath.Join(dir, name))
		check(t, err)
		_, err = db.ExecContext(t.Context(), statement)
		check(t, errors.Join(err, db.Close()))
	}
	check(t, os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("version: 1\n"), 0o600))
	run("other.db", "CREATE TABLE items (name)")
	check(t, open(t, filepath.Join(dir, "newer.db")).Close())
	run("newer.db", fmt.Sprint("PRAGMA user_version = ", store.Format+1))

	for name, want := range map[string]string{"notes.txt": "not a driftledger ledger", "other.db": "not a driftledger ledger", "newer.db": "upgrade driftledger"} {
		path := filepath.Join(dir, name)
		before, err := os.ReadFile(path)
		check(t, err)
		if _, err := sqlite.Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
		after, err := os.ReadFile(path)
		check(t, err)
		if !bytes.Equal(before, after) {
			t.Errorf("%s was altered", name)
		}
	}
}

func TestAFailedBatchLeavesNothing(t *testing.T) {
	s, failure := open(t, ":memory:"), errors.New("no good")
	var kept store.Store
	err := s.Batch(t.Context(), func(outer store.Store) error {
		kept = outer
		check(t, outer.Batch(t.Context(), func(inner store.Store) error { return inner.Commit(t.Context(), next(1)) }))
		if version(t, outer) != 1 {
			t.Error("the batch does not see its own write, or is not the only exclusive store")
		}
		return failure
	})
	if !errors.Is(err, failure) || kept.Commit(t.Context(), next(1)) == nil || version(t, s) != 0 {
		t.Errorf("got %v and version %d", err, version(t, s))
	}
}

func TestStoresOnOneNewFileTakeTurns(t *testing.T) {
	const stores = 8
	path := filepath.Join(t.TempDir(), "ledger.db")
	var group errgroup.Group
	for range stores {
		group.Go(func() error {
			s, err := sqlite.Open(t.Context(), path)
			if err != nil {
				return err
			}
			return errors.Join(s.Batch(t.Context(), func(s store.Store) error {
				items, err := s.Get(t.Context(), key)
				return errors.Join(err, s.Commit(t.Context(), next(items[key].Version+1)))
			}), s.Close())
		})
	}
	check(t, group.Wait())

	check(t, open(t, path).Batch(t.Context(), func(s store.Store) error {
		check(t, s.Commit(t.Context(), next(stores+1)))
		if got := version(t, open(t, path)); got != stores {
			t.Errorf("a reader beside a batch sees version %d, want %d", got, stores)
		}
		return nil
	}))
}

func TestABatchOnANewFileSeesWhatOthersWrote(t *testing.T) {
	for name, writer := range map[string]func(own *sqlite.Store, path string) error{
		"its own store, outside a batch": func(own *sqlite.Store, _ string) error { return own.Commit(t.Context(), next(1)) },
		"another store":                  func(_ *sqlite.Store, path string) error { return open(t, path).Commit(t.Context(), next(1)) },
		"another store, for the second time": func(own *sqlite.Store, path string) error {
			other, unrelated := open(t, path), next(1)
			unrelated.Sort = "unrelated"
			check(t, other.Commit(t.Context(), unrelated))
			check(t, own.Batch(t.Context(), func(store.Store) error { return nil }))
			return other.Commit(t.Context(), next(1))
		},
		"the sqlite3 shell": func(_ *sqlite.Store, path string) error {
			db, err := sql.Open("sqlite3", path)
			check(t, err)
			_, err = db.ExecContext(t.Context(), "INSERT INTO items (pk, sk, version, body) VALUES (?, ?, 1, '')", key.Partition, key.Sort)
			return errors.Join(err, db.Close())
		},
	} {
		path := filepath.Join(t.TempDir(), "ledger.db")
		own := open(t, path)
		check(t, writer(own, path))
		check(t, own.Batch(t.Context(), func(s store.Store) error {
			if got, err := version(t, s), s.Commit(t.Context(), next(1)); got != 1 || !errors.Is(err, store.ErrConflict) {
				t.Errorf("after a write by %s, a batch sees version %d, and writing that again gives %v", name, got, err)
			}
			return nil
		}))
	}
}

func TestAReaderDoesNotWaitForAScan(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	logged := func() bool { _, err := os.Stat(path + "-wal"); return err == nil }
	scan := open(t, path)
	check(t, scan.Batch(t.Context(), func(s store.Store) error { return s.Commit(t.Context(), next(1)) }))

	reader := open(t, path)
	check(t, scan.Batch(t.Context(), func(s store.Store) error {
		// More than the cache holds, which would lock a file that had no log.
		for i := range 100 {
			big := store.Item{Key: store.At("big", fmt.Sprint(i)), Version: 1, Body: bytes.Repeat([]byte("x"), 300<<10)}
			check(t, s.Commit(t.Context(), store.Write{Item: big}))
		}
		check(t, s.Commit(t.Context(), next(2)))
		if got := version(t, reader); got != 1 || !logged() {
			t.Errorf("beside the scan, the reader sees version %d; has a log: %v", got, logged())
		}
		return nil
	}))
	if got := version(t, reader); got != 2 {
		t.Errorf("after the scan, the reader sees version %d", got)
	}
}

func TestAClosedLedgerIsSetToHaveALog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	check(t, open(t, path).Close())
	db, err := sql.Open("sqlite3", path)
	check(t, err)
	var mode string
	check(t, errors.Join(db.QueryRowContext(t.Context(), "PRAGMA journal_mode").Scan(&mode), db.Close()))
	if mode != "wal" {
		t.Errorf("its journal mode is %s", mode)
	}
}

func TestAnEmptyFileIsNoLedgerToLookAt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "failed-download.db")
	check(t, os.WriteFile(path, nil, 0o600))
	if _, err := sqlite.OpenExisting(t.Context(), path); err == nil || !strings.Contains(err.Error(), "not a driftledger ledger") {
		t.Errorf("got %v", err)
	}
}

// Large writes go on behind their caller's back, which no caller must be able to tell.
func TestABatchSeesItsLargeWritesAtOnce(t *testing.T) {
	const items = 3000
	writes := make([]store.Write, items)
	last := store.At(fmt.Sprintf("%04d", items-1), "s")
	looks := map[string]func(s store.Store, version int64) bool{
		"get": func(s store.Store, version int64) bool {
			found, err := s.Get(t.Context(), last)
			return err == nil && found[last].Version == version
		},
		"query": func(s store.Store, version int64) bool {
			for item, err := range s.Query(t.Context(), store.Query{Partition: last.Partition}) {
				return err == nil && item.Version == version
			}
			return false
		},
		"index": func(s store.Store, version int64) bool {
			for item, err := range s.Query(t.Context(), store.Query{Index: store.ByTime, Partition: "all", Descending: true}) {
				return err == nil && item.Key == last && item.Version == version
			}
			return false
		},
		"condition": func(s store.Store, version int64) bool {
			again := store.Write{Item: store.Item{Key: last, Version: version}, If: store.IfNext}
			return errors.Is(s.Commit(t.Context(), again), store.ErrConflict)
		},
	}
	db, version := open(t, ":memory:"), int64(0)
	put := func(s store.Store) error {
		version++
		for i := range writes {
			writes[i].Key, writes[i].Version = store.At(fmt.Sprintf("%04d", i), "s"), version
			writes[i].Indexed.Set(store.ByTime, store.At("all", writes[i].Partition))
		}
		_, err := s.Put(t.Context(), writes...)
		clear(writes)
		return err
	}
	for name, sees := range looks {
		check(t, db.Batch(t.Context(), func(s store.Store) error {
			check(t, put(s))
			if !sees(s, version) {
				t.Errorf("a %s misses the write before it", name)
			}
			return put(s)
		}))
		if !sees(db, version) {
			t.Errorf("a %s misses the last write of a batch", name)
		}
	}
}

// A look waits only for the writes that it could find, so it must do so wherever in their span it falls.
func TestABatchSeesEachPartOfALargeWriteToOnePartition(t *testing.T) {
	const items = 3000
	writes := make([]store.Write, items)
	db, version := open(t, ":memory:"), int64(0)
	for _, n := range []int{0, 1, items / 2, items - 1} {
		wanted := store.At("p", fmt.Sprintf("%04d", n))
		for _, q := range []store.Query{
			{From: wanted.Sort},
			{To: wanted.Sort + "!", Descending: true},
			{From: wanted.Sort, To: wanted.Sort + "!"},
		} {
			version++
			for i := range writes {
				writes[i].Key, writes[i].Version = store.At("p", fmt.Sprintf("%04d", (i+n+1)%items)), version
			}
			q.Partition, q.Limit = "p", 1
			check(t, db.Batch(t.Context(), func(s store.Store) error {
				_, err := s.Put(t.Context(), writes...)
				var found store.Item
				for item, err := range s.Query(t.Context(), q) {
					check(t, err)
					found = item
				}
				if found.Key != wanted || found.Version != version {
					t.Errorf("%+v found %v at version %d, want %v at %d", q, found.Key, found.Version, wanted, version)
				}
				return err
			}))
		}
	}
}
