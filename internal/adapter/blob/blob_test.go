package blob_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func finderOf(client *s3.Client) blob.Finder {
	return blob.Finder{S3: func(context.Context) (*s3.Client, error) { return client, nil }}
}

// onDisk and inS3 make files that each hold their own name, and return the root with a final slash.
func onDisk(t *testing.T, names ...string) (finder blob.Finder, root string) {
	t.Helper()
	root = t.TempDir() + "/"
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(root+name), 0o750))
		if !strings.HasSuffix(name, "/") {
			must(t, os.WriteFile(root+name, []byte(name), 0o600))
		}
	}
	return blob.Finder{}, root
}

func inS3(t *testing.T, names ...string) (finder blob.Finder, root string) {
	t.Helper()
	client, bucket := awsclient.S3(standin.AWS(t).Config()), standin.Name("blob")
	_, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket})
	must(t, err)
	for _, name := range names {
		if strings.HasSuffix(name, "/") {
			continue // kumo would drop the slash, so folder markers are tested with paging
		}
		_, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &name, Body: strings.NewReader(name)})
		must(t, err)
	}
	return finderOf(client), "s3://" + bucket + "/"
}

func eachPlace(t *testing.T, names []string, test func(t *testing.T, finder blob.Finder, root string)) {
	t.Helper()
	for place, create := range map[string]func(*testing.T, ...string) (blob.Finder, string){"disk": onDisk, "s3": inS3} {
		t.Run(place, func(t *testing.T) {
			finder, root := create(t, names...)
			test(t, finder, root)
		})
	}
}

func below(root string, files []blob.File) []string {
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimPrefix(file.Name, root))
	}
	return names
}

func content(t *testing.T, finder blob.Finder, name, version string) string {
	t.Helper()
	body, _, err := finder.OpenVersion(t.Context(), name, version)
	must(t, err)
	data, err := io.ReadAll(body)
	must(t, errors.Join(err, body.Close()))
	return string(data)
}

func TestWalk(t *testing.T) {
	const account = "AWSLogs/o-abc/111111111111/"
	trail, digest := account+"CloudTrail/eu-west-1/a.json.gz", account+"CloudTrail-Digest/d.json.gz"
	names := []string{
		trail, digest, account + "CloudTrail-Insight/i.json.gz", account + "Config/c.json.gz", "empty/",
		"prod/b.json", "prod/a.json", "prod/a.json.bak", "prod/.DS_Store", "prod/.git/x", "production/c.json",
	}
	eachPlace(t, names, func(t *testing.T, finder blob.Finder, root string) {
		for input, want := range map[string][]string{
			"":               {trail, "prod/a.json", "prod/a.json.bak", "prod/b.json", "production/c.json"},
			account:          {trail},
			digest:           {digest},
			"prod":           {"prod/a.json", "prod/a.json.bak", "prod/b.json"},
			"prod/a.json":    {"prod/a.json"},
			"prod/.DS_Store": {"prod/.DS_Store"},
		} {
			files, err := finder.Walk(t.Context(), root+input)
			must(t, err)
			if diff := cmp.Diff(want, below(root, files)); diff != "" {
				t.Fatalf("%q: %s", input, diff)
			}
			if got := content(t, finder, files[0].Name, ""); got != want[0] || files[0].Size != int64(len(got)) {
				t.Errorf("%+v holds %q", files[0], got)
			}
		}
		for _, input := range []string{"missing", "empty"} {
			if _, err := finder.Walk(t.Context(), root+input); err == nil || !strings.Contains(err.Error(), root+input) {
				t.Errorf("%s: got %v", input, err)
			}
		}
		if _, _, err := finder.Open(t.Context(), root+"missing"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v", err)
		}
	})
}

func TestGlob(t *testing.T) {
	names := []string{"a.tfstate", "a.tfstate.tflock", "env/", "env/x[1]/b.tfstate", "env/y/c.tfstate"}
	eachPlace(t, names, func(t *testing.T, finder blob.Finder, root string) {
		for pattern, want := range map[string][]string{
			"*.tfstate":  {"a.tfstate", "env/x[1]/b.tfstate", "env/y/c.tfstate"},
			"en*":        {"env/x[1]/b.tfstate", "env/y/c.tfstate"},
			"env/x[1]/*": {"env/x[1]/b.tfstate"},
			"a.tfstate":  {"a.tfstate"},
			"env":        nil,
			"none/*":     nil,
		} {
			files, err := finder.Glob(t.Context(), root+pattern)
			must(t, err)
			if diff := cmp.Diff(want, below(root, files)); diff != "" {
				t.Errorf("%s: %s", pattern, diff)
			}
		}
	})
}

func TestGlobEntersOnlyTheHiddenFoldersThatItNames(t *testing.T) {
	finder, root := onDisk(t, "app/.terraform/terraform.tfstate", "app/terraform.tfstate")
	t.Chdir(root)
	for pattern, want := range map[string]string{"*.tfstate": "app/terraform.tfstate", "./*/.terraform/*": "app/.terraform/terraform.tfstate"} {
		files, err := finder.Glob(t.Context(), pattern)
		if err != nil || len(files) != 1 || files[0].Name != want {
			t.Errorf("%s: got %v, %v", pattern, files, err)
		}
	}
}

func TestWalkFollowsLinksOnce(t *testing.T) {
	finder, root := onDisk(t, "real/a.json")
	must(t, os.Symlink("real", root+"link"))
	must(t, os.Symlink(".", root+"real/loop"))
	files, err := finder.Walk(t.Context(), root+"link")
	must(t, err)
	if diff := cmp.Diff([]string{"link/a.json"}, below(root, files)); diff != "" {
		t.Error(diff)
	}
}

func TestOpenVersion(t *testing.T) {
	finder, root := inS3(t)
	client, bucket := awsclient.S3(standin.AWS(t).Config()), strings.Trim(strings.TrimPrefix(root, "s3:"), "/")
	_, err := client.PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket: &bucket, VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	must(t, err)
	versions := map[string]string{}
	for _, text := range []string{"old", "new"} {
		put, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: aws.String("k"), Body: strings.NewReader(text)})
		must(t, err)
		versions[text] = aws.ToString(put.VersionId)
	}
	for want, version := range versions {
		if got := content(t, finder, root+"k", version); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestS3PagesAndRefusals(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := `<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken><Contents><Key>a</Key></Contents></ListBucketResult>`
		switch {
		case strings.HasPrefix(r.URL.Path, "/closed"):
			w.WriteHeader(http.StatusForbidden)
			body = `<Error><Code>AccessDenied</Code></Error>`
		case strings.HasPrefix(r.URL.Path, "/glacier"):
			w.WriteHeader(http.StatusForbidden)
			body = `<Error><Code>InvalidObjectState</Code></Error>`
		case r.URL.Query().Get("continuation-token") == "2":
			body = `<ListBucketResult><Contents><Key>b</Key></Contents><Contents><Key>marker/</Key></Contents></ListBucketResult>`
		}
		if _, err := fmt.Fprint(w, body); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	finder := finderOf(s3.New(s3.Options{Region: "us-east-1", BaseEndpoint: &server.URL, UsePathStyle: true}))

	files, err := finder.Walk(t.Context(), "s3://logs")
	must(t, err)
	if diff := cmp.Diff([]string{"a", "b"}, below("s3://logs/", files)); diff != "" {
		t.Error(diff)
	}
	if _, _, err := finder.Open(t.Context(), "s3://glacier/old.json.gz"); err == nil || !strings.Contains(err.Error(), "restore it first") {
		t.Errorf("an archived object: got %v", err)
	}
	for input, want := range map[string]string{"s3://closed": "it takes s3:ListBucket", "s3://": "write s3://bucket/key"} {
		if _, err := finder.Walk(t.Context(), input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", input, err)
		}
	}
}
