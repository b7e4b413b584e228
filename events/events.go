// Package events holds driftledger's samples: a small estate, and single EventBridge events that
// could happen in it. All are made up, and README.md gives each one's tested outcome.
package events

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// The estate's files, within the folder that WriteEstate fills.
const (
	ConfigFile = "driftledger.yaml"
	TrailFile  = "trail.json"
	// RepairsFile is the afternoon that follows TrailFile, in which two of its findings close.
	RepairsFile = "repairs.json"
	// InventoryFile is what Resource Explorer lists that evening.
	InventoryFile = "inventory.json"
)

// Applied is when the pipeline run in TrailFile ends, which is the time of the estate's states.
func Applied() time.Time { return time.Date(2026, time.September, 15, 8, 35, 0, 0, time.UTC) }

// Patched is when the patch of the hotfix has been merged.
func Patched() time.Time { return time.Date(2026, time.September, 16, 10, 30, 0, 0, time.UTC) }

var (
	//go:embed estate hotfix
	estates embed.FS
	//go:embed samples
	samples embed.FS
)

// WriteEstate copies the estate into dir, making it if need be. It replaces no file.
func WriteEstate(dir string) error {
	if err := writeEstate("estate", dir); err != nil {
		return fmt.Errorf("write the sample estate to %s: %w", dir, err)
	}
	return nil
}

// WriteHotfix copies a second estate into dir: one state with its code, an edit by hand, and the plans
// from before and after the patch that keeps it.
func WriteHotfix(dir string) error { return writeEstate("hotfix", dir) }

func writeEstate(name, dir string) error {
	files, err := fs.Sub(estates, name)
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	states, err := fs.Glob(files, "states/*")
	if err != nil {
		return err
	}
	// A state version's time is its file's.
	applied := Applied()
	for _, name := range states {
		if err := os.Chtimes(filepath.Join(dir, name), applied, applied); err != nil {
			return err
		}
	}
	return nil
}

// Sample returns the EventBridge event in samples/NAME.json.
func Sample(name string) ([]byte, error) { return samples.ReadFile("samples/" + name + ".json") }
