package code

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/driftledger/driftledger/internal/adapter/blob"
)

const s3Scheme = "s3://"

var errTooLarge = fmt.Errorf("over the limit of %d MiB", MaxFileSize>>20)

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

// list names the files that lie directly in a folder. An absent folder has none.
func list(ctx context.Context, files blob.Finder, folder string) ([]string, error) {
	var names []string
	if strings.HasPrefix(folder, s3Scheme) {
		objects, err := files.Glob(ctx, folder+"/*")
		for _, object := range objects {
			if name := strings.TrimPrefix(object.Name, folder+"/"); !strings.Contains(name, "/") {
				names = append(names, name)
			}
		}
		return names, err
	}
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// codeFiles names a module's files in the order in which they apply: overrides last.
// As in OpenTofu, main.tofu stands in for main.tf.
func codeFiles(ctx context.Context, files blob.Finder, folder string) ([]string, error) {
	names, err := list(ctx, files, folder)
	if err != nil {
		return nil, err
	}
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
	return append(primary, overrides...), nil
}

func readText(ctx context.Context, files blob.Finder, name string) ([]byte, error) {
	file, _, err := files.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxFileSize+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	if len(text) > MaxFileSize {
		return nil, fmt.Errorf("%s is %w", name, errTooLarge)
	}
	return text, nil
}

// manifest is what terraform init installed, by the dotted names of the calls.
type manifest map[string]installation

type installation struct{ Key, Source, Version, Dir string }

// readManifest gives nil if there is none. Each Dir is resolved against the root.
func readManifest(ctx context.Context, files blob.Finder, root string) (manifest, error) {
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
