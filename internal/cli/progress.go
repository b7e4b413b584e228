package cli

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/driftledger/driftledger/internal/app/scan"
)

// redraw is how often the bar is drawn. Work that ends sooner never shows one.
const redraw = 250 * time.Millisecond

// progress follows one piece of work at a time, on a terminal only. A total of 0 means unknown.
// done takes the bar away.
func (d *diagnostics) progress(label string, total int64, u scan.Unit) (advance func(int64), done func()) {
	if !d.screen.Live {
		return func(int64) {}, func() {}
	}
	var (
		reached atomic.Int64
		drawing sync.WaitGroup
	)
	stop := make(chan struct{})
	drawing.Go(func() {
		for ticks := time.Tick(redraw); ; {
			select {
			case <-stop:
				return
			case <-ticks:
				d.draw(label, reached.Load(), total, u)
			}
		}
	})
	return func(n int64) { reached.Add(n) }, func() {
		close(stop)
		drawing.Wait()
		d.write(func() { d.bar = nil })
	}
}

func (d *diagnostics) draw(label string, reached, total int64, u scan.Unit) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if total <= 0 {
		total = -1 // a spinner
	} else {
		reached = min(reached, total) // a pipe among the files has no size
	}
	if d.bar == nil {
		d.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(d.screen),
			progressbar.OptionSetDescription(label),
			progressbar.OptionSetWidth(d.screen.Width/5),
			progressbar.OptionShowCount(),
			progressbar.OptionShowBytes(u == scan.Bytes),
			progressbar.OptionShowTotalBytes(total > 0),
			progressbar.OptionSetSpinnerChangeInterval(0), // or it would draw from a goroutine of its own
			progressbar.OptionClearOnFinish(),
		)
	}
	_ = d.bar.Set64(reached)
	_ = d.screen.Flush()
}
