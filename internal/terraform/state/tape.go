package state

import (
	"bytes"
	"io"
)

// tape remembers the input that the decoder has lately read, so that a value can be both
// walked and kept as text without being parsed twice.
type tape struct {
	in        io.Reader
	text      []byte
	start     int64 // the offset in the input of text[0]
	needed    int64 // the offset before which text may be dropped
	recording bool
}

func (t *tape) Read(b []byte) (int, error) {
	if t.needed > t.start {
		t.text = t.text[:copy(t.text, t.text[t.needed-t.start:])]
		t.start = t.needed
	}
	n, err := t.in.Read(b)
	t.text = append(t.text, b[:n]...)
	return n, err
}

// release lets the tape drop what comes before an offset, unless it is recording.
func (t *tape) release(offset int64) {
	if !t.recording {
		t.needed = offset
	}
}

// record gives the text of the object that read consumes, or "" if that is anything else.
func (p *parser) record(read func()) string {
	t, from := &p.tape, p.dec.InputOffset()
	t.release(from)
	t.recording = true
	read()
	t.recording = false
	if p.err != nil {
		return ""
	}
	text := bytes.TrimLeft(t.text[from-t.start:p.dec.InputOffset()-t.start], ": \t\r\n")
	if !bytes.HasPrefix(text, []byte("{")) {
		return ""
	}
	return string(text)
}
