package trail

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

var (
	accountName = regexp.MustCompile(`^\d{12}$`)
	// Control Tower, and some older trails, put the organization above AWSLogs/: that is part of the root.
	organizationName = regexp.MustCompile(`^o-[a-z0-9]+$`)
)

// Layout finds files in a trail's bucket, which is laid out as
// [prefix/]AWSLogs/[organization/]account/CloudTrail/region/year/month/day/.
type Layout struct {
	client       *s3.Client
	bucket, root string
}

// NewLayout takes the s3:// location of the folder that holds AWSLogs/.
func NewLayout(client *s3.Client, location string) (Layout, error) {
	rest, ok := strings.CutPrefix(location, "s3://")
	bucket, prefix, _ := strings.Cut(rest, "/")
	if !ok || bucket == "" {
		return Layout{}, fmt.Errorf("the trail is %q: write s3://bucket/prefix/, the folder that holds AWSLogs/", location)
	}
	if prefix != "" && !strings.HasSuffix(prefix, "/") {
		prefix += "/"
	}
	return Layout{client, bucket, strings.TrimSuffix(prefix, "AWSLogs/") + "AWSLogs/"}, nil
}

// Account is one account's folder. An account that has its own trail and its organization's has two.
type Account struct{ ID, Prefix string }

// Folder holds the files of one account and region.
type Folder struct{ Account, Region, Prefix string }

// Object is a trail file.
type Object struct {
	Location  string // s3://bucket/key
	Size      int64
	Delivered time.Time
}

// Accounts lists the accounts' folders, those of organizations included.
func (l Layout) Accounts(ctx context.Context) ([]Account, error) { return l.accounts(ctx, l.root) }

func (l Layout) accounts(ctx context.Context, prefix string) ([]Account, error) {
	names, err := l.children(ctx, prefix)
	if err != nil {
		return nil, err
	}
	var accounts []Account
	for _, name := range names {
		switch {
		case accountName.MatchString(name):
			accounts = append(accounts, Account{name, prefix + name + "/"})
		case prefix == l.root && organizationName.MatchString(name):
			members, err := l.accounts(ctx, prefix+name+"/")
			if err != nil {
				return nil, err
			}
			accounts = append(accounts, members...)
		}
	}
	return accounts, nil
}

// Regions lists an account's folders. Digests and other services' logs are left out.
func (l Layout) Regions(ctx context.Context, account Account) ([]Folder, error) {
	prefix := account.Prefix + "CloudTrail/"
	names, err := l.children(ctx, prefix)
	folders := make([]Folder, len(names))
	for i, name := range names {
		folders[i] = Folder{account.ID, name, prefix + name + "/"}
	}
	return folders, err
}

// Day lists the files of the UTC day in which a time falls.
func (l Layout) Day(ctx context.Context, folder Folder, day time.Time) ([]Object, error) {
	var objects []Object
	err := l.list(ctx, folder.Prefix+day.UTC().Format("2006/01/02/"), nil, func(page *s3.ListObjectsV2Output) {
		for _, o := range page.Contents {
			if key := aws.ToString(o.Key); strings.HasSuffix(key, ".json.gz") || strings.HasSuffix(key, ".json") {
				objects = append(objects, Object{"s3://" + l.bucket + "/" + key, aws.ToInt64(o.Size), aws.ToTime(o.LastModified).UTC()})
			}
		}
	})
	return objects, err
}

// Try fails if a file cannot be fetched and decrypted.
func (l Layout) Try(ctx context.Context, file Object) error {
	key := strings.TrimPrefix(file.Location, "s3://"+l.bucket+"/")
	object, err := l.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &l.bucket, Key: &key})
	if err != nil {
		return fmt.Errorf("read %s: %w", file.Location, err)
	}
	return object.Body.Close()
}

func (l Layout) children(ctx context.Context, prefix string) ([]string, error) {
	var names []string
	err := l.list(ctx, prefix, new("/"), func(page *s3.ListObjectsV2Output) {
		for _, child := range page.CommonPrefixes {
			names = append(names, strings.TrimSuffix(strings.TrimPrefix(aws.ToString(child.Prefix), prefix), "/"))
		}
	})
	return names, err
}

func (l Layout) list(ctx context.Context, prefix string, delimiter *string, take func(*s3.ListObjectsV2Output)) error {
	pages := s3.NewListObjectsV2Paginator(l.client, &s3.ListObjectsV2Input{Bucket: &l.bucket, Prefix: &prefix, Delimiter: delimiter})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return fmt.Errorf("list s3://%s/%s: %w", l.bucket, prefix, err)
		}
		take(page)
	}
	return nil
}
