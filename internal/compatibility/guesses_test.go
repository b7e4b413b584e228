package compatibility

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"
)

func TestReclassifyReopensWhatFormat1ClosedOnAGuess(t *testing.T) {
	estate := txtar.Parse(read(t, "testdata/guesses.txtar"))
	dump, err := filepath.Abs("testdata/guesses.jsonl.gz")
	check(t, err)
	for name, open := range map[string]func(*testing.T) *session{
		"sqlite": func(t *testing.T) *session { return onFile(t, ledgerFile) },
		"table":  onTable,
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			check(t, txtar.Write(estate, "."))
			check(t, os.Chtimes("shop.tfstate", applied(), applied()))
			s := open(t)
			s.run("ledger import " + dump)
			findings := func(path string) string { return gjson.Get(s.run(allFindings), "..#."+path).Raw }
			ids := findings("id")
			if diff := cmp.Diff(`["plan_clean","plan_clean","plan_clean"]`, findings("how")); diff != "" {
				t.Fatalf("as stored (-want +got):\n%s", diff)
			}

			s.run("reclassify --since 2026-03-01")
			want := `[["open","reverts"],["open","blind"],["reconciled","reverts"]]`
			if diff := cmp.Diff([]string{want, ids}, []string{findings("[status,next_apply]"), findings("id")}); diff != "" {
				t.Errorf("once reclassified (-want +got):\n%s", diff)
			}
		})
	}
}
