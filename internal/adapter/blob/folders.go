package blob

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Folders names the folders that lie directly in a folder, hidden ones included. An absent folder has none.
func (f Finder) Folders(ctx context.Context, folder string) ([]string, error) {
	if isS3(folder) {
		return f.foldersS3(ctx, folder)
	}
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (f Finder) foldersS3(ctx context.Context, folder string) ([]string, error) {
	at, err := f.locate(ctx, strings.TrimSuffix(folder, "/")+"/")
	if err != nil {
		return nil, err
	}
	var names []string
	request := &s3.ListObjectsV2Input{Bucket: &at.bucket, Prefix: &at.key, Delimiter: new("/")}
	for pages := s3.NewListObjectsV2Paginator(at.client, request); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, s3Error("list "+folder, "s3:ListBucket", err)
		}
		for _, inner := range page.CommonPrefixes {
			names = append(names, path.Base(aws.ToString(inner.Prefix)))
		}
	}
	return names, nil
}
