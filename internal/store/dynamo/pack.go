package dynamo

import (
	"bytes"
	_ "embed"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/driftledger/driftledger/internal/store"
)

// format1Phrases are those that format 1 packed its bodies with.
//
//go:embed format1_phrases.txt
var format1Phrases []byte

// format1Checksum is how a zlib stream names them, after its first two bytes.
const format1Checksum = "\xfd\x6e\xa7\x51"

var phrases = []byte(store.Phrases)

// packLevel is the first at which the compressor looks for the best match, and not just the latest.
const packLevel = 7

// There is one compressor, as its tables take a megabyte, and a millisecond or two to set up.
var (
	packing   sync.Mutex
	packer    = sync.OnceValues(func() (*zlib.Writer, error) { return zlib.NewWriterLevelDict(io.Discard, packLevel, phrases) })
	unpackers sync.Pool
)

// pack gives a body as a zlib stream, with phrases as its preset dictionary. Each kilobyte of an item is a write unit.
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
	dictionary := phrases
	if len(packed) > 2 && bytes.HasPrefix(packed[2:], []byte(format1Checksum)) {
		dictionary = format1Phrases
	}
	r, ok := unpackers.Get().(io.ReadCloser)
	if ok {
		err = r.(zlib.Resetter).Reset(bytes.NewReader(packed), dictionary)
	} else {
		r, err = zlib.NewReaderDict(bytes.NewReader(packed), dictionary)
	}
	if err != nil {
		return nil, err
	}
	defer unpackers.Put(r)
	return io.ReadAll(r)
}
