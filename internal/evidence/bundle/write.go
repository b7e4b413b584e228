package bundle

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/driftledger/driftledger/internal/export"
)

// packer writes a zip, and notes each file for the manifest.
type packer struct {
	zip   *zip.Writer
	now   time.Time
	files map[string]File
	total int64
}

func newPacker(w io.Writer, now time.Time) *packer {
	p := &packer{zip: zip.NewWriter(w), now: now, files: map[string]File{}}
	p.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	return p
}

func (p *packer) add(name string, write func(io.Writer) error) error {
	w, err := p.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: p.now})
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	seen := newFingerprint()
	if err := write(io.MultiWriter(w, seen)); err != nil {
		return err
	}
	p.files[name] = seen.file()
	p.total += seen.size
	if p.total > maxUnpacked || len(p.files) > maxFiles {
		return fmt.Errorf("a bundle is limited to %d GiB in %d files: export a shorter period", maxUnpacked>>30, maxFiles)
	}
	return nil
}

func (p *packer) addText(name string, text []byte) error {
	return p.add(name, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

// boundedLines refuses a line that no verifier would read. Each Write is one line.
type boundedLines struct{ io.Writer }

func (b boundedLines) Write(line []byte) (int, error) {
	if len(line) > maxLine {
		return 0, fmt.Errorf("a line of a bundle is limited to %d MiB, and one that begins %.80q is longer", maxLine>>20, line)
	}
	return b.Writer.Write(line)
}

func writeLine[T any](w io.Writer, value T) error {
	return export.WriteJSONLine(boundedLines{w}, value)
}

// spool keeps a file on disk until its turn, as a zip takes one at a time.
type spool struct {
	*bufio.Writer
	file *os.File
}

func newSpool(dir string) (*spool, error) {
	file, err := os.CreateTemp(dir, ".driftledger-*")
	if err != nil {
		return nil, err
	}
	return &spool{bufio.NewWriterSize(file, 64<<10), file}, nil
}

func (s *spool) copyTo(w io.Writer) error {
	if err := s.Flush(); err != nil {
		return err
	}
	_, err := io.Copy(w, s.reader())
	return err
}

// reader gives what has been flushed, from the start.
func (s *spool) reader() io.Reader { return io.NewSectionReader(s.file, 0, maxUnpacked) }

func (s *spool) discard() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }
