package scan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/s2"

	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// Pass is one pass over batches of records.
type Pass func(take func([]*cloudtrail.Record) error) error

// ReadTwice reads the inputs once, and gives each batch to first. What first returns is kept in a temporary
// file, for second to pass over. So a pipe can be read twice, S3 is read once, and what touches the
// disk has already lost its secrets.
func (s Scanner) ReadTwice(ctx context.Context, found Inputs, skip cloudtrail.Skip, first func([]*cloudtrail.Record) ([]*cloudtrail.Record, error), second func(Pass) error) (_ Reading, err error) {
	file, err := os.CreateTemp("", "driftledger-*")
	if err != nil {
		return Reading{}, fmt.Errorf("make a temporary file (TMPDIR says where): %w", err)
	}
	// Where an open file can be unlinked, nothing is left even if `| head` ends the process.
	if os.Remove(file.Name()) != nil {
		defer func() { err = errors.Join(err, os.Remove(file.Name())) }()
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	compressed := s2.NewWriter(file, s2.WriterConcurrency(1))
	read, err := s.read(ctx, found, skip, func(records []*cloudtrail.Record) error {
		kept, err := first(records)
		if err != nil {
			return err
		}
		return json.MarshalWrite(compressed, kept, asRecorded())
	})
	if err != nil {
		return read, err
	}
	if err := compressed.Close(); err != nil {
		return read, fmt.Errorf("keep records in a temporary file: %w", err)
	}
	return read, second(func(take func([]*cloudtrail.Record) error) error { return readBack(ctx, file, take) })
}

func readBack(ctx context.Context, file io.ReaderAt, take func([]*cloudtrail.Record) error) error {
	decoder := jsontext.NewDecoder(s2.NewReader(io.NewSectionReader(file, 0, math.MaxInt64)), asRecorded())
	for ctx.Err() == nil {
		var records []*cloudtrail.Record
		err := json.UnmarshalDecode(decoder, &records)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("read records back from a temporary file: %w", err)
		}
		if err := take(records); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func asRecorded() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}
