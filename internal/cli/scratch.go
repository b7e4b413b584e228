package cli

import (
	"fmt"
	"os"
	"path/filepath"
)

// keepScratchOnDisk moves a scratch ledger to a temporary folder, since thousands of states would fill memory.
// It leaves any other ledger where it is.
func (s *storeFlags) keepScratchOnDisk() (remove func() error, err error) {
	if !s.scratch {
		return func() error { return nil }, nil
	}
	folder, err := os.MkdirTemp("", "driftledger-")
	if err != nil {
		return nil, fmt.Errorf("make a folder to index the states in: %w", err)
	}
	s.db = filepath.Join(folder, defaultDB)
	return func() error { return os.RemoveAll(folder) }, nil
}
