package bundle

import (
	"archive/zip"
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"iter"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/judge"
)

// Bundle is a well-formed zip that has exactly the files that its manifest lists. Nothing in it
// is to be trusted until Verify has passed.
type Bundle struct {
	Manifest Manifest

	manifest, signature []byte
	files               map[string]*zip.File
}

// Open reads a bundle's list of files and its manifest. The files may have been zipped again, in
// any order, and inside one folder.
func Open(r io.ReaderAt, size int64) (*Bundle, error) {
	source := &limitedReaderAt{r, maxDirectory}
	archive, err := zip.NewReader(source, size)
	if errors.Is(err, errReadLimit) || err == nil && len(archive.File) > maxFiles {
		return nil, fmt.Errorf("the zip lists too many files: the limit is %d, in a list of %d MiB", maxFiles, maxDirectory>>20)
	} else if err != nil {
		return nil, fmt.Errorf("this is not a whole zip file: %w", err)
	}
	source.left = math.MaxInt64

	b := &Bundle{}
	b.files, err = index(archive.File)
	if err != nil {
		return nil, err
	}
	b.manifest, err = b.document(manifestFile)
	if err != nil {
		return nil, err
	}
	b.Manifest, err = parseManifest(b.manifest)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", manifestFile, err)
	}
	b.signature, err = b.document(signatureFile)
	if err != nil {
		return nil, err
	}
	return b, b.checkNames()
}

var errReadLimit = errors.New("read too much")

// limitedReaderAt bounds what archive/zip reads, and so holds in memory, before its files can be counted.
type limitedReaderAt struct {
	io.ReaderAt
	left int64
}

func (r *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	r.left -= int64(len(p))
	if r.left < 0 {
		return 0, errReadLimit
	}
	return r.ReaderAt.ReadAt(p, offset)
}

// index names files as the manifest does. archive/zip holds each to the size that it declares.
func index(listed []*zip.File) (map[string]*zip.File, error) {
	folder := ""
	if i := slices.IndexFunc(listed, func(f *zip.File) bool { return path.Base(f.Name) == manifestFile }); i >= 0 {
		folder, _ = path.Split(listed[i].Name)
	}
	files, room := map[string]*zip.File{}, uint64(maxUnpacked)
	for _, f := range listed {
		name, inside := strings.CutPrefix(f.Name, folder)
		switch {
		case strings.HasSuffix(f.Name, "/") && f.UncompressedSize64 == 0:
			continue
		case !inside:
			return nil, fmt.Errorf("the zip has an extra file, %q, outside the bundle's folder", f.Name)
		case files[name] != nil:
			return nil, fmt.Errorf("%q is in the zip twice", name)
		case f.UncompressedSize64 > room:
			return nil, fmt.Errorf("with %q, the zip unpacks to more than the limit of %d GiB", name, maxUnpacked>>30)
		}
		files[name], room = f, room-f.UncompressedSize64
	}
	return files, nil
}

func (b *Bundle) checkNames() error {
	required := []string{sealsFile, entriesFile, changesFile, decisionsFile, findingsFile, exceptionsFile, changesTable, pageFile}
	for _, name := range slices.Concat(required, slices.Sorted(maps.Keys(b.Manifest.Files))) {
		if b.files[name] == nil {
			return fmt.Errorf("%q is missing from the zip", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		if _, listed := b.Manifest.Files[name]; !listed && name != manifestFile && name != signatureFile {
			return fmt.Errorf("the zip has an extra file, %q, that the manifest does not list", name)
		}
	}
	if b.files[sealsFile].UncompressedSize64 > maxSeals {
		return fmt.Errorf("%s is larger than the limit of %d MiB", sealsFile, maxSeals>>20)
	}
	return nil
}

// document reads a small file whole.
func (b *Bundle) document(name string) ([]byte, error) {
	switch f := b.files[name]; {
	case f == nil:
		return nil, fmt.Errorf("%q is missing from the zip, so nothing in it can be proven", name)
	case f.UncompressedSize64 > maxDocument:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxDocument>>20)
	}
	r := b.read(name)
	text, err := io.ReadAll(r)
	return text, errors.Join(err, r.Close())
}

// fingerprint measures what is written to it.
type fingerprint struct {
	sum  hash.Hash
	size int64
}

func newFingerprint() *fingerprint { return &fingerprint{sum: sha256.New()} }

func (f *fingerprint) Write(p []byte) (int, error) {
	f.size += int64(len(p))
	return f.sum.Write(p)
}

func (f *fingerprint) file() File { return File{hex.EncodeToString(f.sum.Sum(nil)), f.size} }

// reader unpacks one file, and measures it. Its errors name the file.
type reader struct {
	name    string
	file    *zip.File
	content io.ReadCloser // nil until the first read
	seen    *fingerprint
}

func (b *Bundle) read(name string) *reader {
	return &reader{name: name, file: b.files[name], seen: newFingerprint()}
}

func (r *reader) Read(p []byte) (n int, err error) {
	if r.content == nil {
		r.content, err = r.file.Open()
	}
	if err == nil {
		n, err = io.TeeReader(r.content, r.seen).Read(p)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the zip is damaged: unpack %q: %w", r.name, err)
	}
	return n, err
}

func (r *reader) Close() error {
	if r.content == nil {
		return nil
	}
	return r.content.Close()
}

// finish closes a file that has been read to its end, and compares it with the manifest.
func (b *Bundle) finish(r *reader) error {
	if r.seen.file() != b.Manifest.Files[r.name] {
		return errors.Join(altered(r.name), r.Close())
	}
	return r.Close()
}

// altered is the name of a file that is not the manifest's.
type altered string

func (name altered) Error() string {
	return fmt.Sprintf("%q was altered: its SHA-256 or size is not what the manifest lists", string(name))
}

// lines reads a file of JSON Lines.
type lines struct {
	*reader
	scanner *bufio.Scanner
	number  int // of the line last read
}

func (b *Bundle) lines(name string) *lines {
	r := b.read(name)
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), maxLine)
	return &lines{reader: r, scanner: scanner}
}

// next gives a line, which lasts until the next call.
func (l *lines) next() (line []byte, more bool, err error) {
	l.number++
	more = l.scanner.Scan()
	err = l.scanner.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = l.fault(fmt.Errorf("it is longer than the limit of %d MiB", maxLine>>20))
	}
	return l.scanner.Bytes(), more && err == nil, err
}

func (l *lines) fault(err error) error { return fmt.Errorf("%s, line %d: %w", l.name, l.number, err) }

// decoded streams a file's lines, and ends with an error if the file is not the manifest's.
func decoded[T any](b *Bundle, name string) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for l := b.lines(name); ; {
			line, more, err := l.next()
			if !more {
				if err == nil {
					err = b.finish(l.reader)
				}
				if err != nil {
					yield(nil, err)
				}
				return
			}
			value := new(T)
			if err := json.Unmarshal(line, value); err != nil {
				yield(nil, l.fault(err))
				return
			}
			if !yield(value, nil) {
				return
			}
		}
	}
}

// Changes streams the period's changes as last amended, oldest first.
func (b *Bundle) Changes() iter.Seq2[*judge.Change, error] {
	return decoded[judge.Change](b, changesFile)
}
