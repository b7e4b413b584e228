package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"github.com/driftledger/driftledger/internal/base/input"
)

const scheme = "s3://"

func isS3(name string) bool {
	return len(name) >= len(scheme) && strings.EqualFold(name[:len(scheme)], scheme)
}

// location is a key or a prefix, and the means to reach it.
type location struct {
	client      *s3.Client
	bucket, key string
}

func (f Finder) locate(ctx context.Context, name string) (location, error) {
	bucket, key, _ := strings.Cut(name[len(scheme):], "/")
	if bucket == "" || strings.Contains(bucket, "*") {
		return location{}, fmt.Errorf("%s does not name one bucket: write s3://bucket/key", name)
	}
	if f.S3 == nil {
		return location{}, fmt.Errorf("reach %s: S3 is not available here", name)
	}
	client, err := f.S3(ctx)
	if err != nil {
		return location{}, fmt.Errorf("reach %s: %w", name, err)
	}
	return location{client, bucket, key}, nil
}

// list gives the wanted objects under a prefix. With firstOnly it asks for just the first key.
func (l location) list(ctx context.Context, prefix string, firstOnly bool, wanted func(key string) bool) ([]File, error) {
	request := &s3.ListObjectsV2Input{Bucket: &l.bucket, Prefix: &prefix}
	if firstOnly {
		request.MaxKeys = aws.Int32(1)
	}
	var files []File
	for pages := s3.NewListObjectsV2Paginator(l.client, request); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, s3Error("list "+scheme+l.bucket+"/"+prefix, "s3:ListBucket", err)
		}
		for _, object := range page.Contents {
			if key := aws.ToString(object.Key); !strings.HasSuffix(key, "/") && wanted(key) {
				files = append(files, File{Name: scheme + l.bucket + "/" + key, Size: aws.ToInt64(object.Size)})
			}
		}
		if firstOnly {
			break
		}
	}
	return files, nil
}

// exact finds the object at the key itself, which sorts before every other key that it begins.
func (l location) exact(ctx context.Context) ([]File, error) {
	return l.list(ctx, l.key, true, func(key string) bool { return key == l.key })
}

// walkS3 takes an input for an object, then for a folder, and only then for the start of a name,
// so that s3://logs/prod does not bring in production/ beside prod/.
func (f Finder) walkS3(ctx context.Context, input string) ([]File, error) {
	at, err := f.locate(ctx, input)
	if err != nil {
		return nil, err
	}
	if at.key == "" || strings.HasSuffix(at.key, "/") {
		return at.walk(ctx, at.key)
	}
	files, err := at.exact(ctx)
	if err == nil && len(files) == 0 {
		files, err = at.walk(ctx, at.key+"/")
	}
	if err == nil && len(files) == 0 {
		files, err = at.walk(ctx, at.key)
	}
	return files, err
}

func (l location) walk(ctx context.Context, prefix string) ([]File, error) {
	given := strings.Count(prefix, "/")
	return l.list(ctx, prefix, false, func(key string) bool {
		names := strings.Split(key, "/")
		for i := given; i < len(names); i++ {
			if unwanted(names[:i+1], i < len(names)-1) {
				return false
			}
		}
		return true
	})
}

func (f Finder) globS3(ctx context.Context, pattern string) ([]File, error) {
	at, err := f.locate(ctx, pattern)
	if err != nil {
		return nil, err
	}
	prefix, _, wild := strings.Cut(at.key, "*")
	if !wild {
		return at.exact(ctx)
	}
	return at.list(ctx, prefix, false, func(key string) bool { return input.Match(at.key, key) })
}

func (f Finder) openS3(ctx context.Context, name, version string) (io.ReadCloser, time.Time, error) {
	at, err := f.locate(ctx, name)
	if err != nil {
		return nil, time.Time{}, err
	}
	request, permission := &s3.GetObjectInput{Bucket: &at.bucket, Key: &at.key}, "s3:GetObject"
	if version != "" {
		request.VersionId, permission = &version, "s3:GetObjectVersion"
	}
	object, err := at.client.GetObject(ctx, request)
	if err != nil {
		return nil, time.Time{}, s3Error("open "+name, permission+", and kms:Decrypt if a KMS key protects it", err)
	}
	return objectBody{object.Body, aws.ToInt64(object.ContentLength)}, aws.ToTime(object.LastModified), nil
}

// objectBody lets a reader refuse an object that is too large before it reads any of it.
type objectBody struct {
	io.ReadCloser
	size int64
}

func (b objectBody) Size() int64 { return b.size }

// refusal puts one of S3's usual answers in plain words, and keeps the SDK's error for errors.As.
type refusal struct {
	text   string
	causes []error
}

func (r *refusal) Error() string   { return r.text }
func (r *refusal) Unwrap() []error { return r.causes }

func s3Error(operation, permission string, err error) error {
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		switch answer.ErrorCode() {
		case "NoSuchBucket":
			return &refusal{operation + ": no such bucket", []error{err, fs.ErrNotExist}}
		case "NoSuchKey", "NoSuchVersion":
			return &refusal{operation + ": no such object", []error{err, fs.ErrNotExist}}
		case "AccessDenied":
			return &refusal{operation + ": access denied: it takes " + permission, []error{err, fs.ErrPermission}}
		case "InvalidObjectState":
			return &refusal{operation + ": the object is archived: restore it first, with `aws s3api restore-object`", []error{err}}
		case "PermanentRedirect", "IllegalLocationConstraintException": // the second is from an opt-in region
			return &refusal{operation + ": the bucket is in another region: set AWS_REGION to that region", []error{err}}
		}
	}
	return fmt.Errorf("%s: %w", operation, err)
}
