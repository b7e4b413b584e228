package cli

import (
	"regexp"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
)

// suggest ends a command's results with the next one to try, ready to paste.
func (a *application) suggest(words ...string) {
	a.out.Line("\nNext: " + a.out.Paint(text.Bold, shellLine(words...)))
}

// shellLine writes words so that a POSIX shell reads them back as they are.
func shellLine(words ...string) string {
	plain := regexp.MustCompile(`^[\w@%+:,./-]+$`)
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plain.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return text.Clean(strings.Join(quoted, " "))
}
