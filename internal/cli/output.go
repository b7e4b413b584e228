package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// checkReplaceable refuses an --out that would replace a file of another kind, such as a ledger or a key.
func checkReplaceable(path string, extensions ...string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) {
		return fmt.Errorf("%s is already there, and is another kind of file: give --out a name that ends in %s", path, extensions[0])
	}
	return nil
}

// writeNew writes a file whole or not at all. It fails with fs.ErrExist rather than replace one.
func writeNew(name string, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
