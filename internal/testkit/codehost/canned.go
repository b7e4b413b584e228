package codehost

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// Canned stands in for GitHub Enterprise at /api/v3, GitLab at /api/v4 and Terraform Enterprise at /api/v2. It gives
// the replies that a test has set, to a GET with the right token, and else 404. It is safe for concurrent use.
type Canned struct {
	url string

	mu       sync.Mutex
	pages    map[string][]string
	refusals map[string][]Refusal
	asked    []string
}

// Refusal is a reply that is no answer, such as a rate limit or a redirect.
type Refusal struct {
	Status int
	Header http.Header
	Body   string
}

// NewCanned serves nothing yet.
func NewCanned(t testing.TB) *Canned {
	c := &Canned{pages: map[string][]string{}, refusals: map[string][]Refusal{}}
	server := httptest.NewServer(http.HandlerFunc(c.serve))
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

// Env gives the variables that lead the clients to it.
func (c *Canned) Env() map[string]string {
	return map[string]string{
		"GITHUB_TOKEN": token, "GITHUB_API_URL": c.url + "/api/v3",
		"GITLAB_TOKEN": token, "CI_API_V4_URL": c.url + "/api/v4",
		"TFE_TOKEN": token, "TFE_ADDRESS": c.url,
	}
}

// Set gives an escaped path its body, or the pages of its list. With none, the path is not found.
func (c *Canned) Set(path string, pages ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pages[path] = pages
}

// Refuse has the next requests for a path refused, one for each refusal.
func (c *Canned) Refuse(path string, refusals ...Refusal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refusals[path] = refusals
}

// Asked lists the paths that were requested, with their queries.
func (c *Canned) Asked() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.asked)
}

func (c *Canned) serve(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asked = append(c.asked, r.URL.RequestURI())
	path, query := r.URL.EscapedPath(), r.URL.Query()
	page, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	status, body := http.StatusOK, ""
	switch pages, refusals := c.pages[path], c.refusals[path]; {
	case r.Header.Get("Authorization") != "Bearer "+token && r.Header.Get("Private-Token") != token:
		status, body = http.StatusUnauthorized, `{"message": "Bad credentials"}`
	case len(refusals) > 0:
		maps.Copy(w.Header(), refusals[0].Header)
		status, body, c.refusals[path] = refusals[0].Status, refusals[0].Body, refusals[1:]
	case r.Method != http.MethodGet || page < 1 || page > len(pages):
		status, body = http.StatusNotFound, `{"message": "Not Found"}`
	case page < len(pages):
		query.Set("page", strconv.Itoa(page+1))
		w.Header().Set("X-Next-Page", query.Get("page"))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, c.url, path, query.Encode()))
		fallthrough
	default:
		body = pages[page-1]
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}
