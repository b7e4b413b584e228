package statesource_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/state"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

const stateJSON = `{"version":4,"serial":7,"resources":[{"mode":"managed","type":"aws_iam_role","name":"app","instances":[{"attributes":{"id":"app"}}]}]}`

func parse(t *testing.T, states string) *config.Config {
	t.Helper()
	cfg, err := config.Parse("driftledger.yaml", []byte(`
accounts: {"111111111111": prod}
owners: [{name: payments}]
pipelines: [{name: payments-ci, roles: ["arn:aws:iam::*:role/ci"]}]
states: `+states))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// inFolder makes a working folder with a state at each path.
func inFolder(t *testing.T, paths ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, path := range paths {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(stateJSON), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func names(sources []tenure.Source) string {
	var all []string
	for _, s := range sources {
		all = append(all, s.Name)
	}
	return strings.Join(all, " ")
}

func TestNamesOfLocalStates(t *testing.T) {
	inFolder(t, "s/a.tfstate", "s/a.tfstate.backup", "s/.a.tfstate.lock.info", "s/x/a.tfstate", "s/x/.terraform/terraform.tfstate")
	for _, test := range []struct {
		states string
		extra  []string
		want   string
	}{
		{`[{name: one, source: s/a.tfstate}]`, nil, "one"},
		{`[{source: s/a.tfstate}]`, nil, "s/a"},
		{`[{source: "s/*"}]`, nil, "a x/a"},
		{`[{name: all, source: "s/*.tfstate"}]`, nil, "all/a all/x/a"},
		{`[{name: all, source: "s/x/*.tfstate"}]`, nil, "all/a"},
		{`[{name: all, source: s}]`, nil, "all/a all/x/a"},
		{`[{name: "{team}", source: "s/{team}/{stack}.tfstate"}]`, nil, "x/a"},
		{`[{source: "s/*.tfstate"}, {name: one, source: s/a.tfstate}]`, nil, "one x/a"},
		{`[]`, []string{"./s/a.tfstate", "s/x/"}, "s/a s/x/a"},
		{`[]`, []string{"s/*.tfstate", "s"}, "s/a s/x/a"},
		{`[{name: one, source: s/a.tfstate}]`, []string{"s"}, "one s/x/a"},
	} {
		sources, err := statesource.Loader{}.Find(t.Context(), parse(t, test.states), test.extra)
		if got := names(sources); err != nil || got != test.want {
			t.Errorf("%s and %v: got %q, %v; want %q", test.states, test.extra, got, err, test.want)
		}
	}
}

func TestBadSourcesAreNamed(t *testing.T) {
	inFolder(t, "a/s.tfstate", "b/s.tfstate", "c/s.tfstate.backup", "huge.tfstate")
	if err := os.Truncate("huge.tfstate", terraform.MaxSize+1); err != nil {
		t.Fatal(err)
	}
	for states, want := range map[string]string{
		`[{source: gone.tfstate}]`:           "gone.tfstate: file does not exist",
		`[{source: "c/*"}]`:                  "no state matches c/*",
		`[{source: "a/*"}, {source: "b/*"}]`: `a/s.tfstate and b/s.tfstate would both be the state "s"`,
		`[{source: "tfc://acme/network"}]`:   "HCP Terraform is not available here",
		`[{source: huge.tfstate}]`:           "huge.tfstate: the state is over the limit of 512 MiB",
	} {
		if _, err := (statesource.Loader{}).Find(t.Context(), parse(t, states), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", states, err, want)
		}
	}
}

func TestLoad(t *testing.T) {
	inFolder(t, "a.tfstate")
	written := time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)
	if err := errors.Join(os.Chtimes("a.tfstate", written, written), os.WriteFile("sealed.tfstate", []byte(`{"encrypted_data":"AA"}`), 0o600)); err != nil {
		t.Fatal(err)
	}
	source := tenure.Source{State: config.State{Account: "111111111111"}, Location: "a.tfstate"}
	v, err := statesource.Loader{}.Load(t.Context(), source, "")
	if err != nil || !v.Time.Equal(written) || v.Serial != 7 || len(v.Claims) != 1 || v.Claims[0].Account != source.Account {
		t.Errorf("got %+v, %v", v, err)
	}
	_, err = statesource.Loader{}.Load(t.Context(), tenure.Source{Location: "sealed.tfstate"}, "")
	if !errors.Is(err, state.ErrEncrypted) || !strings.Contains(err.Error(), "sealed.tfstate") {
		t.Errorf("got %v, want it to name the encrypted file", err)
	}
}

func TestFindAndAtAgreeInS3(t *testing.T) {
	client, bucket := awsclient.S3(standin.AWS(t).Config()), standin.Name("states")
	if _, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket}); err != nil {
		t.Fatal(err)
	}
	kept := []string{"prod/payments/api.tfstate", "test/search/api.tfstate", "env:/blue/prod/payments/api.tfstate", "core", "env:/blue/core"}
	skipped := []string{"prod/payments/api.tfstate.tflock", "prod/payments/deeper/api.tfstate", "core.tflock", "env:/blue/other"}
	for _, key := range append(kept, skipped...) {
		if _, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader(stateJSON)}); err != nil {
			t.Fatal(err)
		}
	}
	code := `resource "aws_iam_role" "app" { path = "/" }`
	if _, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: new("code/api/main.tf"), Body: strings.NewReader(code)}); err != nil {
		t.Fatal(err)
	}
	cfg := parse(t, `
  - {name: core, source: "s3://`+bucket+`/core"}
  - {name: "{team}-{stack}", source: "s3://`+bucket+`/{env}/{team}/{stack}.tfstate", owner: "{team}", pipeline: "{team}-ci", account: "{env}", code: "code/{stack}"}`)
	cfg.Dir = "s3://" + bucket
	loader := statesource.Loader{Files: blob.Finder{S3: func(context.Context) (*s3.Client, error) { return client, nil }}}
	sources, err := loader.Find(t.Context(), cfg, nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range sources {
		got = append(got, fmt.Sprintf("%s|%s|%v|%s|%s", s.Name, s.Owner, s.Pipeline, s.Account, strings.TrimPrefix(s.Code, cfg.Dir+"/")))
		if at, ok := statesource.At(cfg, s.Location); !ok || !cmp.Equal(at, s) {
			t.Errorf("At gives %+v, and Find %+v", at, s)
		}
		if v, err := loader.Load(t.Context(), s, ""); err != nil || len(v.Claims) != 1 || (s.Code == "") != (v.Claims[0].Code == nil) {
			t.Errorf("load %s: %+v, %v", s.Name, v, err)
		}
	}
	want := []string{
		"core||[]||", "core:blue||[]||",
		"payments-api/prod|payments|[payments-ci]|111111111111|code/api",
		"payments-api/prod:blue|payments|[payments-ci]|111111111111|code/api",
		"search-api/test||[]||code/api",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for _, key := range append(skipped, "prod/payments/") {
		if s, ok := statesource.At(cfg, "s3://"+bucket+"/"+key); ok {
			t.Errorf("%s is taken for the state %s", key, s.Name)
		}
	}
}
