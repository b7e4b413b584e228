package compatibility

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"
)

// What every fixture holds. The package's comment says what each is.
const (
	configFile       = "driftledger.yaml"
	stateName        = "states/network.tfstate"
	trailFile        = "trail.json.gz"
	laterFile        = "later.json.gz"
	ledgerFile       = "ledger.sqlite"
	tableFile        = "table.jsonl.gz"
	dumpFile         = "dump.jsonl.gz"
	bundleFile       = "bundle.zip"
	outputsFile      = "outputs.txtar"
	laterOutputsFile = "later.txtar"
	progressFile     = "progress.json"
)

const (
	allChanges  = "changes --format jsonl"
	allFindings = "findings --status all --format jsonl"
)

// In every fixture, the state was last written at applied and the ledgers were put away at kept.
func applied() time.Time { return time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC) }
func kept() time.Time    { return applied().Add(40 * time.Minute) }

// dateStates restores what git loses: a state version's time is its file's.
func dateStates(t *testing.T) { check(t, os.Chtimes(stateName, applied(), applied())) }

func TestKeptVersions(t *testing.T) {
	entries, err := os.ReadDir("testdata")
	check(t, err)
	opened := 0
	for _, entry := range entries {
		if entry.IsDir() {
			opened++
			t.Run(entry.Name(), func(t *testing.T) { openFixture(t, filepath.Join("testdata", entry.Name())) })
		}
	}
	if opened == 0 {
		t.Error("testdata holds no fixture")
	}
}

func openFixture(t *testing.T, folder string) {
	// Opening a ledger may write to it, so each test has a copy.
	inCopy := func(name string, test func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			check(t, os.CopyFS(dir, os.DirFS(folder)))
			t.Chdir(dir)
			dateStates(t)
			test(t)
		})
	}
	inCopy("configuration", func(t *testing.T) { onFile(t, ledgerFile).bare("config check") })
	inCopy("bundle", func(t *testing.T) {
		onFile(t, ledgerFile).bare("evidence verify --key audit.pub --trail " + trailFile + " " + bundleFile)
	})
	inCopy("sqlite", func(t *testing.T) {
		s := onFile(t, ledgerFile)
		s.wantWhole()
		s.bare("evidence verify --key audit.pub --earlier " + bundleFile + " new.zip")
	})
	inCopy("table", func(t *testing.T) {
		s := onTable(t)
		s.restoreTable(tableFile)
		s.wantWhole()
	})
	inCopy("dump into sqlite", func(t *testing.T) {
		s := onFile(t, "restored.db")
		s.run("ledger import " + dumpFile)
		s.wantWhole()
	})
	inCopy("dump into a table", func(t *testing.T) {
		s := onTable(t)
		s.run("ledger import " + dumpFile)
		s.wantWhole()
	})
}

// wantWhole expects the ledger to say what it said, and to carry on. It leaves its evidence in new.zip.
func (s *session) wantWhole() {
	for _, output := range txtar.Parse(read(s.t, outputsFile)).Files {
		s.wantKept(output.Name, string(output.Data), s.run(output.Name))
	}
	s.wantKept(progressFile, string(read(s.t, progressFile)), s.progress())
	s.run("evidence audit --key audit.pub")

	changes := s.count(allChanges)
	s.run("scan " + trailFile)
	if again := s.count(allChanges); again != changes {
		s.t.Errorf("scanning the stored records took %d changes to %d", changes, again)
	}

	s.scanLater()
	if diff := cmp.Diff(string(read(s.t, laterOutputsFile)), string(txtar.Format(&txtar.Archive{Files: s.outcomes()}))); diff != "" {
		s.t.Errorf("after %s (-kept +now):\n%s", laterFile, diff)
	}
	s.run("evidence seal --key audit.key")
	s.run("evidence audit --key audit.pub")

	keys, calls := s.keys(), s.slack.Calls()
	s.run("scan --notify " + trailFile + " " + laterFile)
	if diff := cmp.Diff(keys, s.keys()); diff != "" || s.slack.Calls() != calls {
		s.t.Errorf("a repeated scan called Slack %d times, and altered the items:\n%s", s.slack.Calls()-calls, diff)
	}

	s.run("evidence export --period 2026-03-02 --key audit.key --out new.zip")
	s.bare("evidence verify --key audit.pub new.zip")
	if diff := cmp.Diff(s.run(allChanges), s.changesIn("new.zip")); diff != "" {
		s.t.Errorf("the bundle's changes (-listed +bundled):\n%s", diff)
	}
}

func (s *session) changesIn(bundle string) string {
	archive, err := zip.OpenReader(bundle)
	check(s.t, err)
	lines, err := fs.ReadFile(archive, "changes.jsonl")
	check(s.t, errors.Join(err, archive.Close()))
	return string(lines)
}

func (s *session) count(query string) int64 { return gjson.Get(s.run(query), "..#").Int() }

func (s *session) scanLater() {
	s.now = kept().Add(time.Hour)
	s.run("scan --notify " + laterFile)
}

// outcomes leaves out wording and severity, which a later version may judge better.
func (s *session) outcomes() []txtar.File {
	return []txtar.File{
		s.pick(allChanges, `[event_id,origin,pipeline,resources.#.address,resources.#.owner,config_hash]`),
		s.pick(allFindings, `[id,kind,status,how,resource.id,changes]`),
	}
}

func (s *session) pick(query, path string) txtar.File {
	picked := txtar.File{Name: query + " | " + path}
	for _, line := range gjson.Get(s.run(query), "..#."+path).Array() {
		picked.Data = fmt.Appendln(picked.Data, line.Raw)
	}
	return picked
}

// wantKept compares JSON, or lines of it. A later version may add fields, but none may go or differ.
func (s *session) wantKept(name, kept, now string) {
	for _, loss := range losses("", gjson.Get(kept, "..#.@this"), gjson.Get(now, "..#.@this")) {
		s.t.Errorf("%s: %s", name, loss)
	}
}

func losses(path string, kept, now gjson.Result) (lost []string) {
	switch {
	case kept.IsObject() && now.IsObject():
		fields := now.Map()
		for key, value := range kept.ForEach {
			lost = append(lost, losses(path+"/"+key.Str, value, fields[key.Str])...)
		}
	case kept.IsArray() && now.IsArray():
		was, is := kept.Array(), now.Array()
		if len(was) != len(is) {
			return []string{fmt.Sprintf("%s/ had %d entries, and has %d", path, len(was), len(is))}
		}
		for i := range was {
			lost = append(lost, losses(fmt.Sprintf("%s/%d", path, i), was[i], is[i])...)
		}
	case !now.Exists() || kept.Type != now.Type || kept.String() != now.String():
		lost = []string{fmt.Sprintf("%s was %s, and is %s", path, kept.Raw, now.Raw)}
	}
	return lost
}
