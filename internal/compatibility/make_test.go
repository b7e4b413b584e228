package compatibility

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/config"
)

var keep = flag.String("keep", "", "keep this version's fixture as testdata/`NAME`, which must be new")

// TestThisVersion makes a fixture and opens it, so the means to make one is never out of date.
func TestThisVersion(t *testing.T) {
	folder := filepath.Join("testdata", *keep)
	if _, err := os.Lstat(folder); *keep != "" && !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("%s is there already, and a released fixture never changes: choose another name", folder)
	}
	made := t.TempDir()
	if !t.Run("make", func(t *testing.T) { makeFixture(t, made) }) {
		return
	}
	openFixture(t, made)
	if *keep != "" && !t.Failed() {
		check(t, os.CopyFS(folder, os.DirFS(made)))
	}
}

func makeFixture(t *testing.T, dir string) {
	configuration := read(t, filepath.Join("testdata", configFile))
	t.Chdir(dir)
	write(t, configFile, configuration)
	writeEstate(t)

	file, table := onFile(t, ledgerFile), onTable(t)
	file.bare("evidence keygen --out audit")
	file.tell()
	file.run("evidence export --period 2026-03-02 --key audit.key --out " + bundleFile)
	table.tell()
	table.run("ledger export --out " + dumpFile)
	table.saveTable(tableFile)

	sample := strings.Join(strings.Fields(file.bare("evidence sample --all --seed 1 "+bundleFile)), " ")
	for _, want := range []string{"commit " + appliedCommit[:10], "pull request #52", "approved by lee"} {
		if !strings.Contains(sample, want) {
			t.Errorf("a sample of the bundle lacks %q:\n%s", want, sample)
		}
	}

	findings := file.run(allFindings)
	for _, status := range []string{"open", "acknowledged", "excepted", "reconciled"} {
		if !gjson.Get(findings, fmt.Sprintf("..#(status==%q)", status)).Exists() {
			t.Errorf("the story leaves no finding %s", status)
		}
	}
	if !gjson.Get(findings, "..#.reading|0").Exists() {
		t.Error("the story leaves no finding with a reading")
	}
	queries := []string{allChanges, allFindings, "exception list --format jsonl", "blame aws_cloudwatch_log_group.applied --format json"}
	for _, filter := range []string{"--actor dana@example.com", "--owner payments", "--state network --origin console", "--resource " + db} {
		queries = append(queries, "changes --format jsonl "+filter, allFindings+" "+filter)
	}
	for _, id := range gjson.Get(findings, "..#.id").Array() {
		queries = append(queries, "show --format json "+id.Str)
	}
	var outputs txtar.Archive
	for _, query := range queries {
		outputs.Files = append(outputs.Files, txtar.File{Name: query, Data: []byte(file.run(query))})
	}
	write(t, outputsFile, txtar.Format(&outputs))
	write(t, progressFile, []byte(file.progress()))

	// The table is saved, so it is free to go on.
	table.scanLater()
	write(t, laterOutputsFile, txtar.Format(&txtar.Archive{Files: table.outcomes()}))
	for _, name := range []string{"first.json.gz", "plan.json", "inventory.json"} {
		check(t, os.Remove(name))
	}
}

func TestTheNextFixtureUsesEveryKey(t *testing.T) {
	cfg, err := config.Parse(configFile, read(t, filepath.Join("testdata", configFile)))
	check(t, err)
	if unused := unusedKeys("", []reflect.Value{reflect.ValueOf(*cfg)}); len(unused) > 0 {
		t.Errorf("add to testdata/%s: %s", configFile, strings.Join(unused, ", "))
	}
}

// unusedKeys lists the keys at or under path that none of its values sets.
func unusedKeys(path string, values []reflect.Value) (unused []string) {
	values = slices.DeleteFunc(values, reflect.Value.IsZero)
	if len(values) == 0 {
		return []string{path}
	}
	switch kind := values[0].Type(); kind.Kind() {
	case reflect.Slice:
		var entries []reflect.Value
		for _, list := range values {
			for _, entry := range list.Seq2() {
				entries = append(entries, entry)
			}
		}
		return unusedKeys(path, entries)
	case reflect.Struct:
		for field := range kind.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			if key == "-" {
				continue
			}
			var fields []reflect.Value
			for _, value := range values {
				fields = append(fields, value.FieldByIndex(field.Index))
			}
			unused = append(unused, unusedKeys(strings.Trim(path+"."+key, "."), fields)...)
		}
	}
	return unused
}
