package dynamo

import (
	"bytes"
	_ "embed"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// phrases primes the compressor with what most bodies say. A body is too short to repeat much of
// itself, and each kilobyte of an item is a write unit.
//
// It is part of the format: a packed body names it by its checksum, and cannot be read without it.
//
//go:embed phrases.txt
var phrases []byte

// packLevel is the first at which the compressor looks for the best match, and not just the latest.
const packLevel = 7

// There is one compressor, as its tables take a megabyte, and a millisecond or two to set up.
var (
	packing   sync.Mutex
	packer    = sync.OnceValues(func() (*zlib.Writer, error) { return zlib.NewWriterLevelDict(io.Discard, packLevel, phrases) })
	unpackers sync.Pool
)

// pack gives a body as a zlib stream, with phrases as its preset dictionary.
func pack(body []byte) ([]byte, error) {
	w, err := packer()
	if err != nil {
		return nil, err
	}
	packing.Lock()
	defer packing.Unlock()
	var packed bytes.Buffer
	w.Reset(&packed)
	_, err = w.Write(body)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func unpack(packed []byte) (_ []byte, err error) {
	r, ok := unpackers.Get().(io.ReadCloser)
	if ok {
		err = r.(zlib.Resetter).Reset(bytes.NewReader(packed), phrases)
	} else {
		r, err = zlib.NewReaderDict(bytes.NewReader(packed), phrases)
	}
	if err != nil {
		return nil, err
	}
	defer unpackers.Put(r)
	return io.ReadAll(r)
}
