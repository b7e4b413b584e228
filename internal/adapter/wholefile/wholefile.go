// Package wholefile writes files that appear whole or not at all, on every system that driftledger is released for.
package wholefile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Content writes what a file is to hold.
type Content func(io.Writer) error

// Bytes is the Content that is already in memory.
func Bytes(data []byte) Content {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Replace writes a file, which may exist. It follows a link, and writes straight to a device or a pipe.
// The file has no permission that mode lacks, nor one that the file it replaces lacked.
func Replace(name string, mode fs.FileMode, content Content) error {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return write(name, mode, content, os.Rename)
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		file, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(content(file), file.Close())
	}
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	return write(target, mode&info.Mode(), content, os.Rename)
}

// Create writes a new file. It fails with fs.ErrExist rather than replace one.
func Create(name string, mode fs.FileMode, content Content) error {
	return write(name, mode, content, renameToNew)
}

// write fills a hidden file beside the named one, and gives it the name once it is on the disk.
func write(name string, mode fs.FileMode, content Content, rename func(from, to string) error) error {
	partial := filepath.Join(filepath.Dir(name), ".driftledger-"+rand.Text())
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		err = errors.Join(content(file), file.Sync(), file.Close())
		if err == nil {
			err = rename(partial, name)
		}
		_ = os.Remove(partial) // after a rename, it is gone already
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == partial {
		failure.Path = name
	}
	return err
}

// renameToNew links where it can, as a link never replaces a file. Some file systems have no links.
func renameToNew(from, to string) error {
	err := os.Link(from, to)
	if err == nil {
		return nil
	}
	if _, err := os.Lstat(to); err == nil {
		return &fs.PathError{Op: "create", Path: to, Err: fs.ErrExist}
	}
	return os.Rename(from, to)
}
