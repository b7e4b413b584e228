package history_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/events/history"
	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store/sqlite"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// play plays the history, with no records in its last week.
func play(t *testing.T) *ledger.Ledger {
	t.Helper()
	dir := t.TempDir()
	check(t, events.WriteEstate(dir))
	t.Chdir(dir)
	text, err := os.ReadFile(events.ConfigFile)
	check(t, err)
	var estate history.Estate
	estate.Config, err = config.Parse(filepath.Join(dir, events.ConfigFile), text)
	check(t, err)
	var loader statesource.Loader
	sources, err := loader.Find(t.Context(), estate.Config, nil)
	check(t, err)
	for _, source := range sources {
		version, err := loader.Load(t.Context(), source, "")
		check(t, err)
		estate.States = append(estate.States, version)
	}
	listed, err := os.Open(events.InventoryFile)
	check(t, err)
	var pages inventory.Builder
	err = pages.Read(listed)
	estate.Inventory = pages.Inventory()
	check(t, err)
	check(t, listed.Close())
	store, err := sqlite.Open(t.Context(), ":memory:")
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	l, err := history.Play(t.Context(), store, estate)
	check(t, err)
	return l
}

func TestEveryLapseIsRepairedButTheException(t *testing.T) {
	got := map[string]int{}
	for f, err := range play(t).Findings(t.Context(), ledger.FindingFilter{}) {
		check(t, err)
		if f.Status == finding.Reconciled {
			got[string(f.How)]++
		} else {
			got[string(f.Status)+" "+f.Resource.Address]++
		}
	}
	want := map[string]int{"reverted": 10, "reapplied": 10, "excepted aws_dynamodb_table.orders": 1}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEachWeekHasASnapshot(t *testing.T) {
	snapshots, err := coverage.Snapshots(t.Context(), play(t), time.Time{})
	check(t, err)
	var unmanaged []int
	for _, s := range snapshots {
		unmanaged = append(unmanaged, s.Total.Unmanaged)
	}
	if diff := cmp.Diff([]int{6, 5, 4, 4, 3, 2, 2, 1, 2}, unmanaged); diff != "" {
		t.Errorf("unmanaged resources by week:\n%s", diff)
	}
}
