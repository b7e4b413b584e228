package fix

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/driftledger/driftledger/internal/redact"
)

// diff gives the file's unified diff. It has fewer lines of context than usual if one of those may hold a secret.
func (f File) diff() string {
	old := string(f.Old)
	edits := udiff.Lines(old, string(f.New))
	for context := udiff.DefaultContextLines; ; context-- {
		diff, _ := udiff.ToUnified("a/"+f.Path, "b/"+f.Path, old, edits, context) // it fails only on edits of another text
		if context == 0 || !showsSecret(diff) {
			return diff
		}
	}
}

func showsSecret(diff string) bool {
	for line := range strings.Lines(diff) {
		name, value, _ := strings.Cut(line, "=")
		quoted := strings.Contains(value, `"`)
		if strings.HasPrefix(line, " ") && (quoted && redact.ReadName(strings.Trim(name, ` "`)).Secret || redact.Line(line) != line) {
			return true
		}
	}
	return false
}
