package keeping_test

import (
	"context"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/adapter/github"
	"github.com/driftledger/driftledger/internal/adapter/gitlab"
	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/fix"
	"github.com/driftledger/driftledger/internal/testkit/codehost"
)

type opener interface {
	Open(context.Context, fix.PullRequest) (string, error)
}

// onEachHost gives a test a client, and a repository that holds one file of code.
func onEachHost(t *testing.T, test func(*testing.T, *codehost.Server, opener)) {
	for name, connect := range map[string]func(func(string) string) (opener, error){
		"github": func(getenv func(string) string) (opener, error) { return github.New(getenv) },
		"gitlab": func(getenv func(string) string) (opener, error) { return gitlab.New(getenv) },
	} {
		t.Run(name, func(t *testing.T) {
			server := codehost.New(t, codehost.Files{"stacks/app/main.tf": "old", "README.md": "hello"})
			client, err := connect(func(name string) string { return server.Env()[name] })
			if err != nil {
				t.Fatal(err)
			}
			test(t, server, client)
		})
	}
}

func request(t *testing.T, files ...fix.File) fix.PullRequest {
	r, err := fix.NewPullRequest("acme/infra", "/stacks/app/", "f-1", fix.Proposal{Patch: "a patch", Files: files})
	if err != nil {
		t.Fatal(err)
	}
	r.Title = "Keep it"
	return r
}

func TestAskingTwiceGivesOneRequest(t *testing.T) {
	onEachHost(t, func(t *testing.T, server *codehost.Server, client opener) {
		r := request(t, fix.File{Path: "main.tf", Old: []byte("old"), New: []byte("new")}, fix.File{Path: "../shared/imports.tf", New: []byte("import")})
		urls, err := parallel.Map(t.Context(), []fix.PullRequest{r, r}, func(ctx context.Context, r fix.PullRequest) (string, error) {
			url, err := client.Open(ctx, r)
			if err != nil { // the other has made the branch, and not yet the request
				return client.Open(ctx, r)
			}
			return url, nil
		})
		opened := server.Requests()
		if err != nil || len(opened) != 1 || urls[0] != opened[0].URL || urls[1] != opened[0].URL {
			t.Fatalf("got %q, %v, and %+v", urls, err, opened)
		}
		want := codehost.Files{"stacks/app/main.tf": "new", "stacks/shared/imports.tf": "import", "README.md": "hello"}
		if diff := cmp.Diff(want, server.Files(opened[0].Branch)); diff != "" {
			t.Errorf("the branch (-want +got):\n%s", diff)
		}
	})
}

func TestAClosedRequestIsOpenedAgainAndAMergedOneIsNot(t *testing.T) {
	onEachHost(t, func(t *testing.T, server *codehost.Server, client opener) {
		ask := func() string {
			url, err := client.Open(t.Context(), request(t, fix.File{Path: "main.tf", Old: []byte("old"), New: []byte("new")}))
			if err != nil {
				t.Fatal(err)
			}
			return url
		}
		first := ask()
		server.End(false)
		second := ask()
		server.End(true)
		if third := ask(); first == second || third != second {
			t.Errorf("got %s, after a close %s, and after a merge %s", first, second, third)
		}
	})
}

func TestAFileThatHasChangedSinceIsNotOverwritten(t *testing.T) {
	onEachHost(t, func(t *testing.T, server *codehost.Server, client opener) {
		for _, f := range []fix.File{{Path: "main.tf", Old: []byte("older")}, {Path: "main.tf"}, {Path: "gone.tf", Old: []byte("old")}} {
			_, err := client.Open(t.Context(), request(t, f))
			if err == nil || !strings.Contains(err.Error(), f.Path+" on the default branch is not") || len(server.Requests()) > 0 {
				t.Errorf("%s from %q: got %v", f.Path, f.Old, err)
			}
		}
	})
}

func TestAPatchStaysInItsRepository(t *testing.T) {
	if _, err := fix.NewPullRequest("acme/infra", "app", "f-1", fix.Proposal{Files: []fix.File{{Path: "../../other/main.tf"}}}); err == nil {
		t.Error("a path outside the repository was accepted")
	}
}
