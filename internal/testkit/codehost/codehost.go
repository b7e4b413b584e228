// Package codehost is a stand-in for the parts of GitHub's and GitLab's APIs that opening a pull request
// uses. Both serve one repository, acme/infra, whose default branch is trunk. Canned is for lookups.
package codehost

import (
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"
)

const (
	token = "stand-in-token"
	trunk = "trunk"
)

// Files holds content by path.
type Files map[string]string

// Request is a pull request or a merge request that was opened.
type Request struct {
	URL, Branch, Title, Body string
	Closed, Merged           bool
}

// Server is safe for concurrent use.
type Server struct {
	url string

	mu       sync.Mutex
	commits  map[string]Files // a commit and its tree have one id
	branches map[string]string
	requests []Request
}

// New serves a repository that holds some files.
func New(t testing.TB, files Files) *Server {
	s := &Server{commits: map[string]Files{"c0": files}, branches: map[string]string{trunk: "c0"}}
	mux := http.NewServeMux()
	for pattern, h := range s.github() {
		method, path, _ := strings.Cut(pattern, " ")
		mux.Handle(method+" /github/repos/acme/infra"+path, s.serve("Authorization", "Bearer "+token, h))
	}
	for pattern, h := range s.gitlab() {
		method, path, _ := strings.Cut(pattern, " ")
		mux.Handle(method+" /api/v4/projects/acme%2Finfra"+path, s.serve("Private-Token", token, h))
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// Env gives the variables that lead a client to it.
func (s *Server) Env() map[string]string {
	return map[string]string{"GITHUB_TOKEN": token, "GITHUB_API_URL": s.url + "/github", "GITLAB_TOKEN": token, "CI_API_V4_URL": s.url + "/api/v4"}
}

// Requests lists what was opened.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// End closes the latest request, as merged or not. Its branch stays.
func (s *Server) End(merged bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &s.requests[len(s.requests)-1]
	r.Closed, r.Merged = true, merged
}

// Files gives what a branch holds.
func (s *Server) Files(branch string) Files {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.commits[s.branches[branch]])
}

// A handler answers with a status and a body, which is sent as JSON unless it is bytes.
type handler func(r *http.Request, body gjson.Result) (int, any)

type object map[string]any

func (s *Server) serve(header, credential string, h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		status, reply := http.StatusUnauthorized, any(object{"message": "Bad credentials"})
		if body, err := io.ReadAll(r.Body); err == nil && r.Header.Get(header) == credential {
			status, reply = h(r, gjson.ParseBytes(body))
		}
		w.WriteHeader(status)
		if raw, ok := reply.([]byte); ok {
			_, _ = w.Write(raw)
		} else {
			_ = json.MarshalWrite(w, reply)
		}
	}
}

func ifFound(found bool, reply any) (int, any) {
	if !found {
		return http.StatusNotFound, object{"message": "Not Found"}
	}
	return http.StatusOK, reply
}

// commit adds one on top of another, with the content of some entries.
func (s *Server) commit(parent string, entries gjson.Result, pathKey string) string {
	id, files := fmt.Sprint("c", len(s.commits)), maps.Clone(s.commits[parent])
	for _, entry := range entries.Array() {
		files[entry.Get(pathKey).Str] = entry.Get("content").Str
	}
	s.commits[id] = files
	return id
}

func (s *Server) branch(name, commit string) (int, any) {
	if s.branches[name] != "" {
		return http.StatusUnprocessableEntity, object{"message": "Reference already exists"}
	}
	s.branches[name] = commit
	return http.StatusCreated, object{}
}

// list gives a branch's requests, each as a host describes it.
func (s *Server) list(branch string, describe func(Request) object) []object {
	found := []object{}
	for _, r := range s.requests {
		if r.Branch == branch {
			found = append(found, describe(r))
		}
	}
	return found
}

func (r Request) onGitHub() object {
	switch {
	case r.Merged:
		return object{"html_url": r.URL, "state": "closed", "merged_at": "2026-01-01T00:00:00Z"}
	case r.Closed:
		return object{"html_url": r.URL, "state": "closed"}
	}
	return object{"html_url": r.URL, "state": "open"}
}

func (r Request) onGitLab() object {
	switch {
	case r.Merged:
		return object{"web_url": r.URL, "state": "merged"}
	case r.Closed:
		return object{"web_url": r.URL, "state": "closed"}
	}
	return object{"web_url": r.URL, "state": "opened"}
}

func (s *Server) open(r Request, base, urlKey string) (int, any) {
	if base != trunk || s.branches[r.Branch] == "" || slices.ContainsFunc(s.requests, func(other Request) bool { return other.Branch == r.Branch && !other.Closed }) {
		return http.StatusUnprocessableEntity, object{"message": "Validation Failed"}
	}
	r.URL = fmt.Sprint("https://git.example.com/acme/infra/pull/", len(s.requests)+1)
	s.requests = append(s.requests, r)
	return http.StatusCreated, object{urlKey: r.URL}
}

func (s *Server) github() map[string]handler {
	return map[string]handler{
		"GET ": func(*http.Request, gjson.Result) (int, any) { return http.StatusOK, object{"default_branch": trunk} },
		"GET /git/ref/heads/{branch...}": func(r *http.Request, _ gjson.Result) (int, any) {
			commit := s.branches[r.PathValue("branch")]
			return ifFound(commit != "", object{"object": object{"sha": commit}})
		},
		"GET /git/commits/{id}": func(r *http.Request, _ gjson.Result) (int, any) {
			id := r.PathValue("id")
			return ifFound(s.commits[id] != nil, object{"sha": id, "tree": object{"sha": id}})
		},
		"GET /contents/{path...}": func(r *http.Request, _ gjson.Result) (int, any) {
			content, found := s.commits[r.FormValue("ref")][r.PathValue("path")]
			return ifFound(found, object{"type": "file", "sha": "b" + hex.EncodeToString([]byte(content))})
		},
		"GET /git/blobs/{id}": func(r *http.Request, _ gjson.Result) (int, any) {
			content, err := hex.DecodeString(r.PathValue("id")[1:])
			return ifFound(err == nil, content)
		},
		"POST /git/trees": func(_ *http.Request, body gjson.Result) (int, any) {
			return http.StatusCreated, object{"sha": s.commit(body.Get("base_tree").Str, body.Get("tree"), "path")}
		},
		"POST /git/commits": func(_ *http.Request, body gjson.Result) (int, any) {
			return http.StatusCreated, object{"sha": body.Get("tree").Str}
		},
		"POST /git/refs": func(_ *http.Request, body gjson.Result) (int, any) {
			return s.branch(strings.TrimPrefix(body.Get("ref").Str, "refs/heads/"), body.Get("sha").Str)
		},
		"GET /pulls": func(r *http.Request, _ gjson.Result) (int, any) {
			return http.StatusOK, s.list(strings.TrimPrefix(r.FormValue("head"), "acme:"), Request.onGitHub)
		},
		"POST /pulls": func(_ *http.Request, body gjson.Result) (int, any) {
			return s.open(Request{Branch: body.Get("head").Str, Title: body.Get("title").Str, Body: body.Get("body").Str}, body.Get("base").Str, "html_url")
		},
	}
}

func (s *Server) gitlab() map[string]handler {
	return map[string]handler{
		"GET ": func(*http.Request, gjson.Result) (int, any) { return http.StatusOK, object{"default_branch": trunk} },
		"GET /repository/branches/{branch}": func(r *http.Request, _ gjson.Result) (int, any) {
			commit := s.branches[r.PathValue("branch")]
			return ifFound(commit != "", object{"commit": object{"id": commit}})
		},
		"GET /repository/files/{path}/raw": func(r *http.Request, _ gjson.Result) (int, any) {
			content, found := s.commits[r.FormValue("ref")][r.PathValue("path")]
			return ifFound(found, []byte(content))
		},
		"POST /repository/commits": func(_ *http.Request, body gjson.Result) (int, any) {
			parent := body.Get("start_sha").Str
			for _, action := range body.Get("actions").Array() {
				if _, exists := s.commits[parent][action.Get("file_path").Str]; exists != (action.Get("action").Str == "update") {
					return http.StatusBadRequest, object{"message": "the action does not suit the file"}
				}
			}
			return s.branch(body.Get("branch").Str, s.commit(parent, body.Get("actions"), "file_path"))
		},
		"GET /merge_requests": func(r *http.Request, _ gjson.Result) (int, any) {
			return http.StatusOK, s.list(r.FormValue("source_branch"), Request.onGitLab)
		},
		"POST /merge_requests": func(_ *http.Request, body gjson.Result) (int, any) {
			r := Request{Branch: body.Get("source_branch").Str, Title: body.Get("title").Str, Body: body.Get("description").Str}
			return s.open(r, body.Get("target_branch").Str, "web_url")
		},
	}
}
