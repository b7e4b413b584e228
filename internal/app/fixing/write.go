package fixing

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/adapter/wholefile"
	"github.com/driftledger/driftledger/internal/fix"
)

// Write applies a patch to local code. It checks every file before it replaces the first.
func Write(files []fix.File) error {
	for _, file := range files {
		if err := checkWritable(file); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := wholefile.Replace(file.Name, fs.ModePerm, wholefile.Bytes(file.New)); err != nil {
			return fmt.Errorf("write the patch: %w", err)
		}
	}
	return nil
}

func checkWritable(file fix.File) error {
	if strings.Contains(file.Name, "://") {
		return fmt.Errorf("%s is not local: apply the patch to a working copy of the code", file.Name)
	}
	target, err := filepath.EvalSymlinks(file.Name)
	if err != nil {
		return err
	}
	if slices.Contains(strings.Split(filepath.ToSlash(target), "/"), ".terraform") {
		return fmt.Errorf("%s is a file that terraform init installed: change it at its source", target)
	}
	content, err := os.ReadFile(target)
	if err != nil {
		return err
	}
	if _, ok := file.Patched(content); !ok {
		return fmt.Errorf("%s has changed since it was read, or is not in UTF-8", file.Name)
	}
	return nil
}
