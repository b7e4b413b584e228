package dump

import (
	"bufio"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/store"
)

var (
	errNoDump  = errors.New("it is not a ledger's dump: give the file that driftledger ledger export wrote, still gzipped")
	errCut     = errors.New("the file is cut short")
	errTooLong = errors.New("the line is over 64 MiB")
)

// reader makes one pass over a dump.
type reader struct {
	lines  *bufio.Scanner
	number int // of the line being read
	sum    hash.Hash
	crc    uint32
}

// read gives each item to use. Only a nil error says that they were the right ones, and all of them.
func read(ctx context.Context, file io.Reader, use func(store.Item) error) (trailer, error) {
	text, err := gzip.NewReader(file)
	if errors.Is(err, gzip.ErrHeader) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errNoDump
	}
	if err != nil {
		return trailer{}, err
	}
	r := &reader{lines: bufio.NewScanner(text), sum: sha256.New()}
	r.lines.Buffer(nil, longestLine)
	if err := r.header(); err != nil {
		return trailer{}, err
	}
	for items := 0; ctx.Err() == nil; items++ {
		found := trailer{Items: items, SHA256: hex.EncodeToString(r.sum.Sum(nil))}
		var l line
		if err := r.next(&l); err != nil {
			return trailer{}, r.damaged(err)
		}
		if l.Trailer != nil {
			return found, r.damaged(r.end(found, *l.Trailer))
		}
		item, err := r.item(l)
		if err != nil {
			return trailer{}, r.damaged(err)
		}
		if err := use(item); err != nil {
			return trailer{}, err
		}
	}
	return trailer{}, ctx.Err()
}

func (r *reader) damaged(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCut
	}
	return fmt.Errorf("damaged at line %d: %w\ncopy or export it again", r.number, err)
}

func (r *reader) next(into any) error {
	r.number++
	if !r.lines.Scan() {
		if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
			return errTooLong
		}
		if err := r.lines.Err(); err != nil {
			return err
		}
		return errCut
	}
	r.sum.Write(r.lines.Bytes())
	r.sum.Write([]byte{'\n'})
	if json.Unmarshal(r.lines.Bytes(), into) == nil {
		return nil
	}
	// A stream that fails leaves half a line.
	if err := r.lines.Err(); err != nil {
		return err
	}
	return errors.New("it is not a line of a dump")
}

func (r *reader) header() error {
	var h header
	err := r.next(&h)
	switch {
	case err != nil && r.lines.Err() != nil:
		return r.damaged(err)
	case h.Kind != kind || h.Version < 1:
		return errNoDump
	case h.Version > version:
		return fmt.Errorf("it is a dump of version %d, and this driftledger reads up to %d: upgrade driftledger", h.Version, version)
	case err != nil:
		return r.damaged(err)
	}
	return store.CheckFormat(h.Format)
}

func (r *reader) item(l line) (store.Item, error) {
	r.crc = crc32.Update(r.crc, crc32.IEEETable, l.Item)
	if r.crc != l.CRC {
		return store.Item{}, errors.New("its checksum is wrong: it was changed or added, or a line before it is gone")
	}
	var spelt record
	if err := json.Unmarshal(l.Item, &spelt); err != nil {
		return store.Item{}, errors.New("it holds no item")
	}
	return spelt.item()
}

func (r *reader) end(found, stated trailer) error {
	switch {
	case found.Items != stated.Items:
		return fmt.Errorf("the trailer counts %d items, but %d come before it", stated.Items, found.Items)
	case found.SHA256 != stated.SHA256:
		return errors.New("the trailer's hash is not that of the header and items")
	case r.lines.Scan():
		r.number++
		return errors.New("there is more after the trailer")
	}
	return r.lines.Err()
}
