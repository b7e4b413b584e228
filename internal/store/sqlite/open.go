// Package sqlite keeps a ledger in one file.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ncruces/go-sqlite3"
)

const (
	inMemory      = ":memory:"
	applicationID = 0x44724c67 // "DrLg", in the file's header
	pageBytes     = 16 << 10
	cachedPages   = 2048
	// maxMemory is the address space that a connection reserves, for its cache, its statements and the index of its log.
	maxMemory = 128 << 20
	// longLog is the size past which a commit copies the write-ahead log into the file. It is more than one of a scan's transactions writes.
	longLog = 384 << 20
)

var errNoLedger = errors.New("it is not a driftledger ledger: name another file with --db")

// An Option is a choice made when a ledger is opened.
type Option func(*connection)

// OnWait calls tell, once, when the store first has to wait noticeably for another process.
func OnWait(tell func()) Option {
	return func(c *connection) { c.waiting = sync.OnceFunc(tell) }
}

// Open opens the ledger at path, and makes it, readable only by its owner, if there is none.
// The path ":memory:" gives one that lasts until Close.
func Open(ctx context.Context, path string, options ...Option) (*Store, error) {
	if path != inMemory {
		// SQLite would let everyone read the file.
		file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err == nil {
			err = file.Close()
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("create the ledger: %w", err)
		}
	}
	return openExplaining(ctx, path, true, options)
}

// OpenExisting is Open for commands that only look: if there is no file, its error wraps fs.ErrNotExist.
func OpenExisting(ctx context.Context, path string, options ...Option) (*Store, error) {
	return openExplaining(ctx, path, false, options)
}

// openExplaining is open with errors that a user can act on.
func openExplaining(ctx context.Context, path string, create bool, options []Option) (*Store, error) {
	s, err := open(ctx, path, create, options)
	switch {
	case err == nil:
		return s, nil
	case errors.Is(err, sqlite3.NOTADB):
		err = errNoLedger
	case errors.Is(err, sqlite3.CANTOPEN), errors.Is(err, sqlite3.READONLY):
		err = fmt.Errorf("%w\neven to read it, SQLite makes files beside it: copy it to a folder that you can write to", err)
	}
	return nil, fmt.Errorf("open ledger %s: %w", path, err)
}

func open(ctx context.Context, path string, create bool, options []Option) (*Store, error) {
	source, err := dataSource(path)
	if err != nil {
		return nil, err
	}
	c, err := connect(ctx, source, options)
	if err != nil {
		return nil, err
	}
	err = c.setUp(ctx, create)
	if err == nil && path != inMemory {
		err = c.useLog(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	return &Store{path: path, c: c, turn: make(longTurn, 1)}, nil
}

func dataSource(path string) (string, error) {
	settings := url.Values{"_pragma": {
		"busy_timeout(1000)", "temp_store(memory)",
		fmt.Sprintf("cache_size(%d)", cachedPages), fmt.Sprintf("wal_autocheckpoint(%d)", longLog/pageBytes),
	}}
	if path == inMemory {
		return "file:" + inMemory + "?" + settings.Encode(), nil
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%w: make it with driftledger scan, or name another with --db", fs.ErrNotExist)
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errNoLedger
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	settings.Set("modeof", abs) // so that its log is as private as it is
	// As a URI, so that ? and # in a file's name are part of it.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/")}
	uri.RawQuery = strings.ReplaceAll(settings.Encode(), "+", "%20") // SQLite does not read + as a space
	return uri.String(), nil
}

// useLog gives the file a write-ahead log, so that readers need not wait for a scan. It writes nothing to a
// file that has one, and so does not wait for its writer.
func (c *connection) useLog(ctx context.Context) error {
	// With a log, "normal" can lose the last commits to a power cut, but never the file.
	err := c.runWhenFree(ctx, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
	if errors.Is(err, sqlite3.READONLY) {
		return nil
	}
	return err
}
