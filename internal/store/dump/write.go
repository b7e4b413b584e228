package dump

import (
	"bufio"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/store"
)

// Write streams a dump of a store to w, and returns the number of items.
func Write(ctx context.Context, w io.Writer, from Store, now time.Time) (items int, err error) {
	buffer := bufio.NewWriterSize(w, 64<<10)
	packer, sum := gzip.NewWriter(buffer), sha256.New()
	hashed := io.MultiWriter(packer, sum)
	if err := writeLine(hashed, header{Kind: kind, Version: version, Format: store.Format, Time: now.UTC().Truncate(time.Second)}); err != nil {
		return 0, err
	}
	var l line
	for item, err := range from.All(ctx) {
		if err != nil {
			return 0, err
		}
		l.Item, err = json.Marshal(recordOf(&item), json.Deterministic(true))
		if err == nil {
			l.CRC = crc32.Update(l.CRC, crc32.IEEETable, l.Item)
			err = writeLine(hashed, l)
		}
		if err != nil {
			return 0, fmt.Errorf("write item %q %q: %w", item.Partition, item.Sort, err)
		}
		items++
	}
	if err := writeLine(packer, line{Trailer: &trailer{Items: items, SHA256: hex.EncodeToString(sum.Sum(nil))}}); err != nil {
		return 0, err
	}
	if err := packer.Close(); err != nil {
		return 0, err
	}
	return items, buffer.Flush()
}

func writeLine[T header | line](w io.Writer, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if len(text) >= longestLine {
		return errTooLong
	}
	_, err = w.Write(append(text, '\n'))
	return err
}
