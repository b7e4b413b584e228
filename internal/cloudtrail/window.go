package cloudtrail

import (
	"fmt"
	"io"
	"strings"
)

const (
	firstWindow = 128 << 10
	// maxWindow holds the largest record together with its envelope, which may have escaped it.
	maxWindow = 2 * MaxSize
)

// window is the part of a stream that is in memory. It grows only to hold a single value.
type window struct {
	source io.Reader
	err    error // why there is no more to read
	memory []byte
	buf    string // what the memory holds, not a copy; it is unread from pos
	pos    int
	start  int64 // the stream's offset of buf[0]

	counted   int   // line breaks are counted up to here in buf
	breaks    int   // how many there were
	lineStart int64 // the stream's offset after the last one
}

func streamWindow(source io.Reader, memory []byte) window {
	return window{source: source, memory: memory}
}

func fixedWindow(text string) window { return window{buf: text, err: io.EOF} }

func (w *window) unread() string { return w.buf[w.pos:] }

func (w *window) offset() int64 { return w.start + int64(w.pos) }

// more drops what has been read and fills the window. It reports whether that added anything.
// It moves the unread bytes, so substrings of them are no longer valid.
func (w *window) more() bool {
	unread := w.unread()
	if w.err != nil || len(unread) >= maxWindow {
		return false
	}
	w.countLines()
	if len(unread) == len(w.memory) {
		w.memory = make([]byte, 2*len(w.memory))
	}
	filled := copy(w.memory, unread)
	w.start, w.pos, w.counted = w.offset(), 0, 0
	for filled < len(w.memory) && w.err == nil {
		var n int
		n, w.err = w.source.Read(w.memory[filled:])
		filled += n
	}
	w.buf = asString(w.memory[:filled])
	return len(w.buf) > len(unread)
}

// skip moves past the bytes in a set, and returns the first that is not in it.
func (w *window) skip(set string) (next byte, ok bool) {
	for {
		rest := strings.TrimLeft(w.unread(), set)
		w.pos = len(w.buf) - len(rest)
		if len(rest) > 0 {
			return rest[0], true
		}
		if !w.more() {
			return 0, false
		}
	}
}

// seek moves to the next c, and reports whether there is one.
func (w *window) seek(c byte) bool {
	for {
		if i := strings.IndexByte(w.unread(), c); i >= 0 {
			w.pos += i
			return true
		}
		w.pos = len(w.buf)
		if !w.more() {
			return false
		}
	}
}

func (w *window) countLines() {
	read := w.buf[w.counted:w.pos]
	if n := strings.Count(read, "\n"); n > 0 {
		w.breaks += n
		w.lineStart = w.start + int64(w.counted+strings.LastIndexByte(read, '\n')+1)
	}
	w.counted = w.pos
}

// column counts bytes from 1.
func (w *window) column() int64 {
	w.countLines()
	return w.offset() - w.lineStart + 1
}

func (w *window) place() string {
	column := w.column()
	return fmt.Sprintf("line %d, column %d", w.breaks+1, column)
}
