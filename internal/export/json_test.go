package export_test

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/export"
)

func TestADocumentHoldsNothingThatATerminalWouldActOn(t *testing.T) {
	var out strings.Builder
	err := export.WriteJSON(&out, []string{"é\u202e\n\u009b"})
	if want := "[\n  \"é\\u202e\\n\\u009b\"\n]\n"; err != nil || out.String() != want {
		t.Errorf("got %q and %v, want %q", out.String(), err, want)
	}
}
