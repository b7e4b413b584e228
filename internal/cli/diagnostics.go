package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/schollz/progressbar/v3"

	"github.com/driftledger/driftledger/internal/base/text"
)

// diagnostics writes to standard error, and keeps messages and the progress bar out of each other's
// way. It is safe for concurrent use. Write errors are dropped: there is nowhere left to report them.
type diagnostics struct {
	mu     sync.Mutex
	screen *text.Screen
	bar    *progressbar.ProgressBar
}

// note tells of something that is not a fault.
func (d *diagnostics) note(t string) {
	d.write(func() { d.screen.Print(text.Plain, "", "", t) })
}

// hint suggests a way to get more out of a command.
func (d *diagnostics) hint(t string) {
	d.write(func() { d.screen.Print(text.Faint, "hint: ", "      ", t) })
}

// warn tells of a fault that the command worked around.
func (d *diagnostics) warn(t string) {
	d.write(func() { d.screen.Line(d.screen.Paint(text.Yellow, "warning:") + " " + text.Clean(t)) })
}

// fail reports an error. It is not wrapped, so that it can be searched for and an excerpt keeps its shape.
func (d *diagnostics) fail(err error) {
	d.write(func() {
		lead := d.screen.Paint(text.Red, "error:") + " "
		for line := range strings.Lines(strings.TrimSpace(err.Error())) {
			line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "  ")
			d.screen.Line(strings.TrimRight(lead+text.Clean(line), " "))
			lead = "  "
		}
	})
}

func (d *diagnostics) write(lines func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bar != nil {
		_ = d.bar.Clear()
	}
	lines()
	_ = d.screen.Flush()
}

// checkReplaceable refuses an --out that would replace a file of another kind, such as a ledger or a key.
func checkReplaceable(path string, extensions ...string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) {
		return fmt.Errorf("%s is already there, and is another kind of file: give --out a name that ends in %s", path, extensions[0])
	}
	return nil
}
