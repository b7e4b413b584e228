// Package blob finds and opens files, whether on disk or in S3.
package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Stdin is the name of standard input.
const Stdin = "-"

// File is a local file, an S3 object or standard input.
type File struct {
	Name string // a path, s3://bucket/key or "-"
	Size int64  // zero where it is not known
}

// Remote reports whether reading the file means waiting for a network.
func (f File) Remote() bool { return isS3(f.Name) }

// Finder reaches files. S3 is called only when an s3:// location is used.
// An error for a file that does not exist matches fs.ErrNotExist, on disk and in S3 alike.
type Finder struct {
	S3    func(context.Context) (*s3.Client, error)
	Stdin io.Reader
}

// Walk lists an INPUT (a file, a folder, "-" or an s3:// prefix) in name order, without folder markers.
// Below the input it leaves out hidden files and, in an AWSLogs tree, whatever is not a trail's records.
// It is an error to find nothing.
func (f Finder) Walk(ctx context.Context, input string) ([]File, error) {
	var files []File
	var err error
	switch {
	case input == "":
		return nil, errors.New(`an input is empty: give a file, a folder, an s3:// prefix, or "-" for standard input`)
	case input == Stdin:
		return []File{{Name: Stdin}}, nil
	case isS3(input):
		files, err = f.walkS3(ctx, input)
	default:
		files, err = walkLocal(ctx, input)
	}
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no files to read (hidden files, digests, Insights and other services' logs are left out)", input)
	}
	return byName(files), nil
}

// Glob lists the files that match a path or an s3:// location, in name order and without folder markers.
// A * matches any characters, / included, and nothing else is special. On disk it does not lead into hidden folders,
// such as .terraform, unless the pattern names them. To match nothing is not an error.
func (f Finder) Glob(ctx context.Context, pattern string) ([]File, error) {
	var files []File
	var err error
	if isS3(pattern) {
		files, err = f.globS3(ctx, pattern)
	} else {
		files, err = globLocal(ctx, pattern)
	}
	return byName(files), err
}

// List names the files that lie directly in a folder. An absent folder has none.
func (f Finder) List(ctx context.Context, folder string) ([]string, error) {
	var names []string
	if isS3(folder) {
		objects, err := f.Glob(ctx, folder+"/*")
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

// Open opens a file by name, and gives the modification time of the very bytes it returns.
func (f Finder) Open(ctx context.Context, name string) (io.ReadCloser, time.Time, error) {
	return f.OpenVersion(ctx, name, "")
}

// OpenVersion opens one version of an S3 object. An empty version is the current one.
func (f Finder) OpenVersion(ctx context.Context, name, version string) (io.ReadCloser, time.Time, error) {
	switch {
	case isS3(name):
		return f.openS3(ctx, name, version)
	case version != "":
		return nil, time.Time{}, fmt.Errorf("open %s: only an S3 object has versions", name)
	case name != Stdin:
		return openLocal(name)
	case f.Stdin == nil:
		return nil, time.Time{}, errors.New("standard input is not available here")
	}
	return io.NopCloser(f.Stdin), time.Time{}, nil
}

func byName(files []File) []File {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files
}

// unwanted reports whether a walk leaves out the last of a path's names, which is a folder or a file.
//
// A log bucket is laid out as [prefix/]AWSLogs/[organization/]account/service/…,
// and of the services only "CloudTrail" holds records.
func unwanted(names []string, folder bool) bool {
	name, parents := names[len(names)-1], names[:len(names)-1]
	switch {
	case hidden(name):
		return true
	case !folder:
		return name == "Thumbs.db" || name == "desktop.ini" || strings.HasSuffix(name, "_$folder$")
	case name == "CloudTrail-Digest", name == "CloudTrail-Insight", name == "CloudTrail-Aggregated", name == "__MACOSX":
		return true
	}
	return len(parents) > 0 && isAccount(parents[len(parents)-1]) && slices.Contains(parents, "AWSLogs") &&
		!slices.Contains(parents, "CloudTrail") && !strings.EqualFold(name, "CloudTrail") && name != "CloudTrail-NetworkActivity"
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") }

func isAccount(name string) bool {
	name = strings.TrimPrefix(name, "aws-account-id=") // as flow logs spell it for Hive
	return len(name) == 12 && strings.Trim(name, "0123456789") == ""
}
