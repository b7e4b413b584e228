package fix

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/driftledger/driftledger/internal/terraform/code"
)

// diff gives the file's unified diff, with fewer lines of context than usual if one of those may hold a secret.
// If a changed line holds one, it gives only that line's number. before and after grade the lines of Old and New.
func (f File) diff(before, after map[int]code.Secrecy) (diff string, secretLine int) {
	old := string(f.Old)
	edits := udiff.Lines(old, string(f.New))
	context, growth := udiff.DefaultContextLines, 0
	for _, edit := range edits {
		first := strings.Count(old[:edit.Start], "\n") + 1
		removed, added := countLines(old[edit.Start:edit.End]), countLines(edit.New)
		for i := range max(removed, added) {
			if i < removed && before[first+i] == code.Secret || i < added && after[first+growth+i] == code.Secret {
				return "", first + min(i, removed)
			}
		}
		for distance := range context {
			if before[first-1-distance] != code.Public || before[first+removed+distance] != code.Public {
				context = distance
				break
			}
		}
		growth += added - removed
	}
	diff, _ = udiff.ToUnified("a/"+f.Path, "b/"+f.Path, old, edits, context) // it fails only on edits of another text
	return diff, 0
}

func countLines(text string) int { return len(slices.Collect(strings.Lines(text))) }
