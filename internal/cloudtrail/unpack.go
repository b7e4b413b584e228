package cloudtrail

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/driftledger/driftledger/internal/base/input"
)

// buffers is the memory that reading one input takes. It is reused, as it is larger than most trail files.
type buffers struct {
	layers [2]struct { // Firehose can compress what CloudWatch Logs already has
		packed   *bufio.Reader
		inflater gzip.Reader
	}
	text   *bufio.Reader
	window []byte
}

var spareBuffers = sync.Pool{New: func() any {
	b := &buffers{text: bufio.NewReaderSize(nil, headerWithin), window: make([]byte, firstWindow)}
	b.layers[0].packed = bufio.NewReaderSize(nil, 32<<10)
	b.layers[1].packed = bufio.NewReader(nil) // small, so that reads of text go past it uncopied
	return b
}}

func newBuffers() *buffers { return spareBuffers.Get().(*buffers) }

func (b *buffers) release() {
	b.layers[0].packed.Reset(nil) // lets go of the input
	spareBuffers.Put(b)
}

// unpack gives an input as UTF-8 text. It goes by content, since browsers unpack a file and keep its name.
func (b *buffers) unpack(in io.Reader) (*bufio.Reader, error) {
	const gzipMagic = "\x1f\x8b"
	for i := range b.layers {
		layer := &b.layers[i]
		layer.packed.Reset(in)
		magic, err := layer.packed.Peek(len(gzipMagic))
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, readError(err)
		}
		in = layer.packed
		if string(magic) != gzipMagic {
			break
		}
		if err := layer.inflater.Reset(layer.packed); err != nil {
			return nil, readError(err)
		}
		in = &layer.inflater
	}
	b.text.Reset(input.Text(in, input.Unlimited))
	return b.text, nil
}

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the input is cut short, so fetch it again: %w", err)
	}
	return fmt.Errorf("read: %w", err)
}
