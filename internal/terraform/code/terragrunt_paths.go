package code

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
)

// machineMark is a made-up folder at the start of each absolute path that a Terragrunt function returns. The pipeline
// has its checkout somewhere else, so such a path can lead to a file, but a value that still holds the mark is unknown.
const machineMark = "driftledger_this_machine"

// checkout reaches the files around a Terragrunt unit. As in Terragrunt, its paths are absolute: in S3, from the top of the bucket.
type checkout struct {
	ctx   context.Context // of the one evaluation that it serves, whose functions take none
	files Files
	root  Root
	unit  string // the path of the unit's folder
	// top is the highest folder above the unit with a file that the unit includes.
	top    string
	texts  map[string][]byte   // by path; nil if there is no such file
	listed map[string][]string // the folders in each folder
	err    error               // the first failure, which a function cannot return
}

func newCheckout(ctx context.Context, files Files, root Root) *checkout {
	c := &checkout{ctx: ctx, files: files, root: root, texts: map[string][]byte{}, listed: map[string][]string{}}
	if rest, ok := strings.CutPrefix(root.Folder, s3Scheme); ok {
		_, key, _ := strings.Cut(rest, "/")
		c.unit = "/" + key
	} else {
		absolute, err := filepath.Abs(root.Folder)
		c.unit = filepath.ToSlash(absolute)
		c.fail(err)
	}
	c.top = c.unit
	return c
}

func (c *checkout) fail(err error) {
	if c.err == nil && err != nil && !unreadable(err) {
		c.err = err
	}
}

// location spells a path as Files takes it.
func (c *checkout) location(name string) string {
	return join(c.root.Folder, relativePath(c.unit, name))
}

// read gives a file's text, or nil if it is absent or will always be refused.
func (c *checkout) read(name string) []byte {
	text, tried := c.texts[name]
	if tried || c.err != nil {
		return text
	}
	if len(c.texts) == maxUnitFiles {
		c.fail(fmt.Errorf("the Terragrunt unit %s looks for more files than the limit of %d", c.root.Folder, maxUnitFiles))
		return nil
	}
	text, err := readText(c.ctx, c.files, c.location(name))
	c.fail(err)
	c.texts[name] = text
	return text
}

func (c *checkout) folders(name string) []string {
	names, listed := c.listed[name]
	if listed || c.err != nil {
		return names
	}
	names, err := c.files.Folders(c.ctx, c.location(name))
	c.fail(err)
	c.listed[name] = names
	return names
}

// exists reports whether there is a file at a path or, unless its name has an extension, a folder.
func (c *checkout) exists(name string) bool {
	base := path.Base(name)
	mayBeFolder := !strings.Contains(strings.TrimPrefix(base, "."), ".")
	return mayBeFolder && slices.Contains(c.folders(path.Dir(name)), base) || c.read(name) != nil
}

// findUpwards gives the nearest folder, from one upwards, that has a name in it.
func (c *checkout) findUpwards(folder, name string) (string, bool) {
	for !c.exists(path.Join(folder, name)) {
		if folder == path.Dir(folder) {
			return "", false
		}
		folder = path.Dir(folder)
	}
	return folder, true
}

// repository gives the path of the repository's root. A copy has no .git, but may have been told its place.
func (c *checkout) repository() (string, bool) {
	if inside := strings.Trim(c.root.RepositoryFolder, "/"); inside != "" {
		if above, ok := strings.CutSuffix(c.unit, "/"+inside); ok {
			return path.Clean(above + "/"), true
		}
	}
	return c.findUpwards(c.unit, ".git")
}

// mayRead reports whether a file belongs to the code, since whoever can propose code must not be able to read
// the machine's other files with it. Hidden files are left out, as .git/config may hold a token.
func (c *checkout) mayRead(name string) bool {
	under := func(folder string) bool { return !strings.Contains("/"+relativePath(folder, name), "/.") }
	if under(c.unit) || under(c.top) {
		return true
	}
	repository, ok := c.repository()
	return ok && under(repository)
}

// data gives the text of a file that the code asks for.
func (c *checkout) data(name string) cty.Value {
	if !c.mayRead(name) {
		return unknown
	}
	text := c.read(name)
	if text == nil || !utf8.Valid(text) {
		return unknown
	}
	return cty.StringVal(string(text))
}

// resolvePath makes a path that the code wrote absolute.
func resolvePath(folder, written string) string {
	written = strings.ReplaceAll(withoutMark(written), `\`, "/")
	if path.IsAbs(written) || filepath.IsAbs(written) {
		return path.Clean(written)
	}
	return path.Join(folder, written)
}

func relativePath(from, to string) string {
	relative, err := filepath.Rel(from, to)
	if err != nil {
		return to
	}
	return filepath.ToSlash(relative)
}

// within reports whether a path is a folder, or lies under it.
func within(folder, name string) bool { return filepath.IsLocal(relativePath(folder, name)) }

func absoluteValue(name string) cty.Value { return cty.StringVal("/" + machineMark + name) }

func withoutMark(name string) string { return strings.TrimPrefix(name, "/"+machineMark) }

// withoutMachinePaths makes unknown the strings that hold a path of this machine's.
func withoutMachinePaths(v cty.Value) cty.Value {
	v, _ = cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) { // only this function can make it fail
		if text, _ := asText(part); strings.Contains(text, machineMark) {
			return cty.UnknownVal(cty.String), nil
		}
		return part, nil
	})
	return v
}
