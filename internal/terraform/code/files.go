package code

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/base/input"
)

const s3Scheme = "s3://"

var errTooLarge = fmt.Errorf("over the limit of %d MiB", MaxFileSize>>20)

// Files reaches the folders and files of code, each named by a path or an s3:// location.
type Files interface {
	// List names the files that lie directly in a folder. An absent folder has none.
	List(ctx context.Context, folder string) ([]string, error)
	// Folders names the folders that do.
	Folders(ctx context.Context, folder string) ([]string, error)
	// Open opens a file. The error for one that does not exist matches fs.ErrNotExist.
	Open(ctx context.Context, name string) (io.ReadCloser, time.Time, error)
}

// join resolves a path, which may have been written on Windows, against a local or s3:// folder.
func join(folder, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if rest, ok := strings.CutPrefix(folder, s3Scheme); ok {
		bucket, key, _ := strings.Cut(rest, "/")
		return s3Scheme + bucket + strings.TrimSuffix(path.Join("/", key, name), "/")
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(folder, name)
}

// workingFolder is a module's files, as Terraform finds them in one folder. Terragrunt brings them together from several.
type workingFolder struct {
	location string
	files    map[string]string // the location of each, by its name
}

func listFolder(ctx context.Context, files Files, folder string) (workingFolder, error) {
	names, err := files.List(ctx, folder)
	work := workingFolder{location: folder, files: map[string]string{}}
	for _, name := range names {
		work.files[name] = join(folder, name)
	}
	return work, err
}

func (w workingFolder) codeFiles() []string { return codeFiles(sortedKeys(w.files)) }

// codeFiles picks a module's files in the order in which they apply: overrides last.
// As in OpenTofu, main.tofu stands in for main.tf.
func codeFiles(names []string) []string {
	var primary, overrides []string
	for _, name := range names {
		native := strings.TrimSuffix(name, ".json")
		extension := path.Ext(native)
		stem := strings.TrimSuffix(native, extension)
		switch {
		case strings.HasPrefix(name, ".") || extension != ".tf" && extension != ".tofu":
		case extension == ".tf" && slices.Contains(names, stem+".tofu"+name[len(native):]):
		case stem == "override" || strings.HasSuffix(stem, "_override"):
			overrides = append(overrides, name)
		default:
			primary = append(primary, name)
		}
	}
	return append(primary, overrides...)
}

func readText(ctx context.Context, files Files, name string) ([]byte, error) {
	file, _, err := files.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	text, err := input.ReadText(file, MaxFileSize)
	err = errors.Join(err, file.Close())
	switch {
	case errors.Is(err, input.ErrTooLarge):
		return nil, fmt.Errorf("%s is %w", name, errTooLarge)
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return text, nil
}

// manifest is what terraform init installed, by the dotted names of the calls.
type manifest map[string]installation

type installation struct{ Key, Source, Version, Dir string }

// readManifest gives nil if there is none. Each Dir is resolved against the root.
func readManifest(ctx context.Context, files Files, root string) (manifest, error) {
	for _, name := range [...]string{".terraform/modules/modules.json", "modules.json"} {
		name = join(root, name)
		text, err := readText(ctx, files, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		var file struct{ Modules []installation }
		if err := json.Unmarshal(text, &file, json.MatchCaseInsensitiveNames(true)); err != nil {
			return nil, fmt.Errorf("%s is not as terraform init writes it: %w", name, err)
		}
		installed := manifest{}
		for _, m := range file.Modules {
			if m.Dir != "" {
				m.Dir = join(root, m.Dir)
			}
			installed[m.Key] = m
		}
		return installed, nil
	}
	return nil, nil
}
