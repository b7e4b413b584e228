package compatibility

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// The sweep holds the alerts of calls from before a place was forwarded, and counts none of them as dropped.
func TestWhatFormat1SweptStillCountsAsForwarded(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "v1"))))
	t.Chdir(dir)
	s := onTable(t)
	s.restoreTable(tableFile)
	s.withLedger(func(l *ledger.Ledger) {
		check(t, gap.Begin(t.Context(), l))
		swept, other := gap.Place{Account: story.Account, Region: story.Region}, gap.Place{Account: story.Account, Region: "eu-north-1"}
		known, err := gap.ReadForwarding(t.Context(), l.Store, []gap.Place{swept, other})
		check(t, err)
		if known[swept].Precedes(applied()) || !known[other].Precedes(applied()) {
			t.Errorf("only %v was swept before the upgrade, and the ledger has %+v", swept, known)
		}
	})
}
