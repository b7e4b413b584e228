package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/input"
)

func walkLocal(ctx context.Context, input string) ([]File, error) {
	info, err := os.Stat(input)
	if err != nil {
		return nil, localError(input, err)
	}
	if !info.IsDir() {
		return []File{{Name: input, Size: info.Size()}}, nil
	}
	// The folders above the input may show that it is part of an AWSLogs tree.
	working, err := os.Getwd()
	if err != nil {
		return nil, localError(input, err)
	}
	return listFolder(ctx, input, func(path string, folder bool) bool {
		if !filepath.IsAbs(path) {
			path = filepath.Join(working, path)
		}
		return !unwanted(strings.Split(filepath.ToSlash(path), "/"), folder)
	})
}

func globLocal(ctx context.Context, pattern string) ([]File, error) {
	literal, _, wild := strings.Cut(filepath.Clean(pattern), "*")
	if wild {
		literal = filepath.Dir(literal)
	}
	info, err := os.Stat(literal)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, localError(literal, err)
	case info.IsDir() != wild:
		return nil, nil
	case !wild:
		return []File{{Name: pattern, Size: info.Size()}}, nil
	}
	pattern = filepath.Clean(pattern)
	prefix, _, _ := strings.Cut(pattern, "*")
	return listFolder(ctx, literal, func(path string, folder bool) bool {
		if !folder {
			return input.Match(pattern, path)
		}
		name := filepath.Base(path)
		return strings.HasPrefix(path, prefix) && (!hidden(name) || strings.Contains(pattern, name+string(filepath.Separator)))
	})
}

// listFolder lists the wanted files in the wanted folders. It follows links, and enters no folder twice.
func listFolder(ctx context.Context, root string, wanted func(path string, folder bool) bool) ([]File, error) {
	var files []File
	entered := map[string]bool{}
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		folder := queue[0]
		if err := ctx.Err(); err != nil {
			return nil, localError(folder, err)
		}
		resolved, err := filepath.Abs(folder)
		if err == nil {
			resolved, err = filepath.EvalSymlinks(resolved)
		}
		if err != nil {
			return nil, localError(folder, err)
		}
		if entered[resolved] {
			continue
		}
		entered[resolved] = true
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, localError(folder, err)
		}
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			info, err := os.Stat(path)
			switch {
			case !wanted(path, err == nil && info.IsDir()):
			case err != nil: // such as a dangling link: opening it will say so, and the other files are still read
				files = append(files, File{Name: path})
			case info.IsDir():
				queue = append(queue, path)
			case info.Mode().IsRegular():
				files = append(files, File{Name: path, Size: info.Size()})
			}
		}
	}
	return files, nil
}

func openLocal(name string) (io.ReadCloser, time.Time, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, time.Time{}, localError(name, err)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, time.Time{}, errors.Join(localError(name, err), file.Close())
	}
	return file, info.ModTime(), nil
}

// localError names the file once, and leaves out the system call.
func localError(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("open %s: %w", name, err)
}
