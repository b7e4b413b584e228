//go:build integration

package integration

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/deployment"
)

// An estate is a configuration, with its states and code by their keys in the state bucket.
type estate struct {
	config       []byte
	states, code map[string][]byte
	trails       []string // files
}

var localPath = regexp.MustCompile(`(?m)^(\s*(?:source|code): )((?:states|code)/)`)

func readEstate(t *testing.T, dir, states string, trails ...string) estate {
	t.Helper()
	e := estate{
		config: localPath.ReplaceAll(readFile(t, dir, events.ConfigFile), []byte("${1}s3://"+stateBucket+"/${2}")),
		states: readFolder(t, filepath.Join(dir, states), "states/"),
	}
	if bytes.Contains(e.config, []byte(stateBucket+"/code/")) {
		e.code = readFolder(t, filepath.Join(dir, "code"), "code/")
	}
	for _, trail := range trails {
		e.trails = append(e.trails, filepath.Join(dir, trail))
	}
	return e
}

func readFolder(t *testing.T, dir, prefix string) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[prefix+name] = readFile(t, dir, name)
		}
		return err
	}))
	return files
}

func sampleEstate(t *testing.T) estate {
	t.Helper()
	dir := t.TempDir()
	check(t, events.WriteEstate(dir))
	return readEstate(t, dir, "states", events.TrailFile)
}

// theBusGivesWhatScanGives runs the sample estate, and the one in the folder DRIFTLEDGER_ESTATE,
// which is absolute or relative to the repository.
func (h *hub) theBusGivesWhatScanGives(t *testing.T) {
	t.Run("sample", func(t *testing.T) { h.newWorld(t, sampleEstate(t)).compareWithScan() })
	if dir := os.Getenv("DRIFTLEDGER_ESTATE"); dir != "" {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join("..", dir)
		}
		t.Run("given", func(t *testing.T) {
			h.newWorld(t, readEstate(t, dir, "states/apply", "trail/apply.json", "trail/drift.json")).compareWithScan()
		})
	}
}

func (w *world) compareWithScan() {
	w.indexStates()
	for _, trail := range w.estate.trails {
		var all []event
		for _, record := range gjson.GetBytes(readFile(w.t, trail), "Records").Array() {
			all = append(all, eventOf(record.Raw))
		}
		w.emit(w.t, self.Region, self.Name, all...) // straight on the hub's bus, as each hop is slow in moto
		w.work(deployment.Ingest)
	}

	// scan reads the same objects as the functions did, so the states have the same times.
	db := filepath.Join(w.t.TempDir(), "ledger.db")
	w.cli(append([]string{"scan", "--db", db}, w.estate.trails...)...)
	for _, list := range []string{"changes", "findings"} {
		want, got := w.listFrom(list, "--db", db), w.list(list)
		w.t.Logf("%s: %d from scan, %d from the bus", list, len(want), len(got))
		if len(want) == 0 || len(got) != len(want) {
			w.t.Errorf("scan gives %d %s, and the bus %d", len(want), list, len(got))
		}
		for _, line := range without(want, got) {
			w.t.Errorf("only scan gives: %s", line)
		}
		for _, line := range without(got, want) {
			w.t.Errorf("only the bus gives: %s", line)
		}
	}
}

func without(all, others []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(line string) bool { return slices.Contains(others, line) })
}

// list gives the deployment's changes or findings, as lines of JSON.
func (w *world) list(what string) []string {
	w.t.Helper()
	return w.listFrom(what, "--table", self.Name)
}

func (w *world) listFrom(what string, store ...string) []string {
	w.t.Helper()
	args := append([]string{what, "--format", "jsonl"}, store...)
	if what == "findings" {
		args = append(args, "--status", "all")
	}
	return w.cli(args...)
}
