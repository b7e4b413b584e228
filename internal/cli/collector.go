package cli

import (
	"runtime"
	"runtime/debug"
)

// The values of GOGC, before and after the first collection.
const firstPercent, laterPercent = 1200, 135

// paceCollector suits the garbage collector to a scan, which keeps little and discards much.
// The program starts with about 5 MB, and would be collected four times on its way to a scan's usual heap.
// So the first collection is put off until then. It finds an object to be garbage, whose cleanup sets the later pace.
func paceCollector() {
	debug.SetGCPercent(firstPercent)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, laterPercent)
}
