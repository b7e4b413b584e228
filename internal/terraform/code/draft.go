package code

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// Draft is code together with the text of its files, so that it can be patched in memory.
// A patch gives a new Draft, and leaves the old one as it was.
type Draft struct {
	*Code
	Inputs Inputs
	// Repository is the one that the root's RepositoryFolder is in, if that is known.
	Repository string

	from     Root
	files    snapshot
	original map[string][]byte
}

// Revised is a file whose text a Draft has changed.
type Revised struct {
	Name     string // a path or an s3:// location
	Path     string // from the root module's folder, with slashes
	Old, New []byte
}

// ReadDraft is Read for code that is to be patched. What file and templatefile give is unknown in it, as no patch alters their files.
func ReadDraft(ctx context.Context, files Files, root Root) (*Draft, error) {
	copied := newSnapshot(files)
	c, err := readSource(ctx, copied, root)
	if err != nil {
		return nil, err
	}
	copied.source = nil
	return &Draft{Code: c, from: root, files: copied, original: copied.texts}, nil
}

// Revised lists the files that differ from what was read, in order of name.
func (d *Draft) Revised() []Revised {
	var all []Revised
	for _, name := range sortedKeys(d.original) {
		if old, text := d.original[name], d.files.texts[name]; !bytes.Equal(old, text) {
			all = append(all, Revised{name, d.relative(name), old, text})
		}
	}
	return all
}

// Shares reports whether another draft reads a file that this one may patch, or a copy of one.
func (d *Draft) Shares(other *Draft) bool {
	return slices.ContainsFunc(sortedKeys(d.original), func(name string) bool {
		_, shared := d.nameIn(other, name)
		return shared && d.editable(name)
	})
}

// nameIn gives the name under which another draft has read a file, or its own copy of that file.
func (d *Draft) nameIn(other *Draft, name string) (string, bool) {
	if _, read := other.original[name]; read {
		return name, true
	}
	if d.Repository == "" || other.Repository == "" {
		copied := join(other.root, d.relative(name))
		text, read := other.original[copied]
		// Terragrunt units are often alike to the letter, and get their differences from the folders above them.
		return copied, read && d.unit == nil && bytes.Equal(text, d.original[name])
	}
	for _, copied := range sortedKeys(other.original) {
		if other.inRepository(copied) == d.inRepository(name) {
			return copied, d.Repository == other.Repository
		}
	}
	return "", false
}

// inRepository gives a file's path from the root of the repository.
func (d *Draft) inRepository(name string) string {
	return path.Join(strings.Trim(d.from.RepositoryFolder, "/"), d.relative(name))
}

// WithoutDefaults gives the code in which a root variable that nothing assigns is unknown, whatever its default.
func (d *Draft) WithoutDefaults() *Code {
	c := *d.Code
	c.assigned.incomplete = true
	return &c
}

// editable reports whether a file is in native syntax, and is not one that terraform init installed.
// Of a Terragrunt unit only its own files are, since units that nobody has named may share the rest.
func (d *Draft) editable(name string) bool {
	installed := slices.Contains(strings.Split(d.relative(name), "/"), ".terraform")
	return d.files.texts[name] != nil && !strings.HasSuffix(name, ".json") && !installed && (d.unit == nil || d.unit.owns(name))
}

// with reads the code again, with other texts for some files. It passes over any that it does not have.
func (d *Draft) with(texts map[string][]byte) (*Draft, error) {
	next := *d
	next.files.texts = maps.Clone(d.files.texts)
	for name, text := range texts {
		if _, read := d.original[name]; read {
			next.files.texts[name] = text
		}
	}
	var err error
	next.Code, err = readSource(context.Background(), next.files, d.from) // all from memory
	return &next, err
}

// snapshot keeps all that is read through it. Once it has no source, it answers from that alone.
type snapshot struct {
	source         Files
	names, folders map[string][]string // of the files and of the folders in each folder
	texts          map[string][]byte
}

func newSnapshot(source Files) snapshot {
	return snapshot{source: source, names: map[string][]string{}, folders: map[string][]string{}, texts: map[string][]byte{}}
}

func (s snapshot) List(ctx context.Context, folder string) ([]string, error) {
	if s.source == nil {
		return s.names[folder], nil
	}
	names, err := s.source.List(ctx, folder)
	s.names[folder] = names
	return names, err
}

func (s snapshot) Folders(ctx context.Context, folder string) ([]string, error) {
	if s.source == nil {
		return s.folders[folder], nil
	}
	names, err := s.source.Folders(ctx, folder)
	s.folders[folder] = names
	return names, err
}

func (s snapshot) Open(ctx context.Context, name string) (io.ReadCloser, time.Time, error) {
	if s.source != nil {
		text, err := readText(ctx, s.source, name)
		if err != nil {
			return nil, time.Time{}, err
		}
		s.texts[name] = text
	}
	text, ok := s.texts[name]
	if !ok {
		return nil, time.Time{}, fs.ErrNotExist
	}
	return io.NopCloser(bytes.NewReader(text)), time.Time{}, nil
}
