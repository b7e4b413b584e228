package hcp_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/hcp"
	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/config"
)

const state = `{"version":4,"serial":7,"resources":[{"mode":"managed","type":"aws_iam_role","name":"app","instances":[{"attributes":{"id":"app"}}]}]}`

func workspace(name string) string {
	current := `{"type":"state-versions","id":"sv-1"}`
	if name == "pay-new" {
		current = "null"
	}
	return fmt.Sprintf(`{"type":"workspaces","id":%q,"attributes":{"name":%[1]q},"relationships":{"current-state-version":{"data":%s}}}`, name, current)
}

// serve stands in for HCP Terraform. It throttles the first request for a second page, and fails the
// first for the organizations.
func serve(t *testing.T, variable, token string) statesource.Loader {
	t.Helper()
	var throttled, failed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, body := http.StatusOK, ""
		path := strings.TrimPrefix(r.URL.Path, "/api/v2/")
		name, inAcme := strings.CutPrefix(path, "organizations/acme/workspaces/")
		switch {
		case r.Header.Get("Authorization") != "Bearer good":
			status = http.StatusUnauthorized
		case path == "organizations" && !failed.Swap(true), path == "/SECRET/down":
			status = http.StatusBadGateway
		case path == "/SECRET/polled":
			t.Error("a state was downloaded for its time alone")
		case path == "organizations":
			body = `{"data":[{"type":"organizations","id":"acme"},{"type":"organizations","id":"other"}]}`
		case path == "organizations/acme/workspaces" && r.FormValue("page[number]") == "1":
			body = `{"data":[` + workspace("pay-api") + "," + workspace("pay-new") + `],"meta":{"pagination":{"next-page":2}}}`
		case path == "organizations/acme/workspaces" && !throttled.Swap(true):
			w.Header().Set("X-RateLimit-Reset", "0.01")
			status = http.StatusTooManyRequests
		case path == "organizations/acme/workspaces":
			body = `{"data":[` + workspace("web-site") + `],"meta":{"pagination":{"next-page":null}}}`
		case inAcme && name != "hidden":
			body = `{"data":` + workspace(name) + `}`
		case strings.HasSuffix(path, "/current-state-version") && !strings.Contains(path, "forbidden"), path == "state-versions/sv-1":
			body = fmt.Sprintf(`{"data":{"type":"state-versions","id":"sv-1","attributes":{"created-at":"2026-12-01T09:00:00.250Z","hosted-state-download-url":"http://%s/SECRET/%s"}}}`,
				r.Host, strings.Split(path, "/")[1])
		case path == "/SECRET/expired":
			status, body = http.StatusForbidden, `{"errors":[{"title":"/SECRET/expired"}]}`
		case path == "/SECRET/looping":
			w.Header().Set("Location", path)
			status = http.StatusFound
		case path == "/SECRET/cut":
			w.Header().Set("Content-Length", "9999")
			body = state[:20]
		case strings.HasPrefix(path, "/SECRET/"):
			body = state
		default:
			status = http.StatusNotFound
		}
		w.WriteHeader(status)
		if _, err := w.Write([]byte(body)); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	env := map[string]string{"TFE_ADDRESS": server.URL, variable: token}
	return statesource.Loader{HCP: hcp.New(func(name string) string { return env[name] })}
}

func TestFindAndLoad(t *testing.T) {
	loader := serve(t, "TF_TOKEN_127_0_0_1", "good")
	made := time.Date(2026, 12, 1, 9, 0, 0, 250e6, time.UTC)
	for want, entry := range map[string]config.State{
		"pay/api pay;web/site ;":        {Source: "tfc://acme/{team}-{stack}", Name: "{team}", Owner: "{team}"},
		"pay-api ;web-site ;":           {Source: "tfc://acme"},
		"pay-api ;":                     {Source: "tfc://acme/pay-*"},
		"acme/pay-api ;":                {Source: "tfc://acme/pay-api"},
		"acme/pay-api ;acme/web-site ;": {Source: "tfc://a*/*"},
	} {
		sources, err := loader.Find(t.Context(), &config.Config{States: []config.State{entry}, Owners: []config.Owner{{Name: "pay"}}}, nil)
		var got strings.Builder
		for _, s := range sources {
			got.WriteString(s.Name + " " + s.Owner + ";")
			for _, version := range []string{"", "sv-1"} {
				if v, err := loader.Load(t.Context(), s, version); err != nil || !v.Time.Equal(made) || v.Serial != 7 || len(v.Claims) != 1 {
					t.Errorf("load %s: %+v, %v", s.Location, v, err)
				}
			}
		}
		if err != nil || got.String() != want {
			t.Errorf("%s: got %q, %v; want %q", entry.Source, &got, err, want)
		}
	}
}

func TestFailuresNameTheCauseAndNoDownloadAddress(t *testing.T) {
	for _, tc := range [][3]string{
		{"", "acme/pay-api", "set TFE_TOKEN or TF_TOKEN_127_0_0_1"},
		{"old", "acme/pay-api", "the API token was refused"},
		{"good", "acme/hidden", "no such workspace, or the token may not see it"},
		{"good", "other/*", "no such organization, or the token may not see it"},
		{"good", "acme/db-*", "no workspace matches tfc://acme/db-*"},
		{"good", "acme/project/web", "write tfc://org/workspace"},
		{"good", "acme/pay-new", "tfc://acme/pay-new: the workspace has no state yet"},
		{"good", "acme/forbidden", "the token may not read its state"},
		{"good", "acme/expired", "the download was refused: HTTP 403"},
		{"good", "acme/down", "the download was refused: HTTP 502"},
		{"good", "acme/looping", "the download broke off"},
		{"good", "acme/cut", "the download broke off"},
	} {
		loader := serve(t, "TFE_TOKEN", tc[0])
		sources, err := loader.Find(t.Context(), &config.Config{}, []string{"tfc://" + tc[1]})
		if err == nil {
			_, err = loader.Load(t.Context(), sources[0], "")
		}
		if err == nil || !strings.Contains(err.Error(), tc[2]) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v, want %q", tc[1], err, tc[2])
		}
	}
}

func TestAPollDownloadsNothing(t *testing.T) {
	loader := serve(t, "TFE_TOKEN", "good")
	for range 3 { // a download that one poll began would arrive during the next
		if made, err := loader.Modified(t.Context(), &statesource.Survey{}, "tfc://acme/polled"); err != nil || made.IsZero() {
			t.Errorf("got %v, %v", made, err)
		}
	}
}
