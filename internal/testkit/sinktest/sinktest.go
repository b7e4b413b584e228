// Package sinktest has stand-ins for a webhook's receiver and a Teams workflow. They fail the test on a request that is not to the letter.
package sinktest

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/tidwall/gjson"
)

const (
	// SigningSecret is the one that a webhook's receiver checks signatures with.
	SigningSecret = "whsec_c2lua3Rlc3Qtc2lnbmluZy1zZWNyZXQtMzItYnl0ZXM="
	// Token is the secret part of each URL.
	Token = "not-to-be-shown"
)

// Server is a stand-in that keeps the bodies that it is sent.
type Server struct {
	URL string

	mu       sync.Mutex
	refuse   func(body gjson.Result) int
	tried    []gjson.Result
	accepted []gjson.Result
}

// Webhook starts a receiver, which verifies each signature with the Standard Webhooks project's own library.
func Webhook(t testing.TB) *Server {
	verifier, err := standardwebhooks.NewWebhook(SigningSecret)
	if err != nil {
		t.Fatal(err)
	}
	return start(t, http.StatusNoContent, func(header http.Header, body []byte) error {
		if id := gjson.GetBytes(body, "id").Str; id != header.Get("webhook-id") || strings.Contains(id, ".") {
			return fmt.Errorf("the id %q is not the header's, or has a dot", id)
		}
		return verifier.VerifyIgnoringTimestamp(body, header)
	})
}

// Teams starts a workflow. It takes only cards within the size limit in which no text can be read as markup.
func Teams(t testing.TB) *Server {
	return start(t, http.StatusAccepted, func(_ http.Header, body []byte) error {
		message := gjson.ParseBytes(body)
		card := message.Get("attachments.0.content")
		switch {
		case len(body) > 28_000:
			return fmt.Errorf("%d bytes is over the limit", len(body))
		case message.Get("type").Str != "message", message.Get("attachments.0.contentType").Str != "application/vnd.microsoft.card.adaptive", card.Get("type").Str != "AdaptiveCard":
			return errors.New("it is not a message with an Adaptive Card")
		case card.Get("msteams.entities").Exists():
			return errors.New("it has mentions")
		}
		for _, block := range card.Get("body").Array() {
			if block.Get("type").Str != "RichTextBlock" || len(block.Get("inlines").Array()) == 0 {
				return fmt.Errorf("%s is empty, or may be read as Markdown", block)
			}
			for _, run := range block.Get("inlines").Array() {
				if text := run.Get("text").Str; run.Get("type").Str != "TextRun" || text == "" || strings.Contains(text, "{{DATE(") || strings.Contains(text, "{{TIME(") {
					return fmt.Errorf("%s is empty, or would be evaluated", run)
				}
			}
		}
		return nil
	})
}

func start(t testing.TB, success int, check func(http.Header, []byte) error) *Server {
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if r.Method != http.MethodPost || r.URL.RequestURI() != "/hook?sig="+Token || r.Header.Get("Content-Type") != "application/json" || !gjson.ValidBytes(body) {
			err = fmt.Errorf("%s %s is not a post of JSON to the hook", r.Method, r.URL)
		}
		if err := errors.Join(err, check(r.Header, body)); err != nil {
			t.Errorf("bad request: %v\n%s", err, body)
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		status := s.take(gjson.ParseBytes(body))
		if status == 0 {
			w.WriteHeader(success)
			return
		}
		w.Header().Set("Location", "/elsewhere")
		w.Header().Set("Retry-After", "600")
		http.Error(w, "refused: "+r.URL.String(), status)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/hook?sig=" + Token
	return s
}

func (s *Server) take(body gjson.Result) (status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tried = append(s.tried, body)
	if s.refuse != nil {
		status = s.refuse(body)
	}
	if status == 0 {
		s.accepted = append(s.accepted, body)
	}
	return status
}

// Refuse has each request answered with the status that refuse gives it, or accepted if that is 0.
func (s *Server) Refuse(refuse func(body gjson.Result) (status int)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refuse = refuse
}

// FailAll answers every request with a status. 0 ends that.
func (s *Server) FailAll(status int) { s.Refuse(func(gjson.Result) int { return status }) }

// Tried gives every body that was sent.
func (s *Server) Tried() []gjson.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.tried)
}

// Accepted gives the bodies that were not refused.
func (s *Server) Accepted() []gjson.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.accepted)
}

// CardText gives what a reader of a message to Teams sees.
func CardText(body gjson.Result) string {
	var text strings.Builder
	for _, block := range body.Get("attachments.0.content.body").Array() {
		if block.Get("separator").Bool() {
			text.WriteString("\n")
		}
		for _, run := range block.Get("inlines.#.text").Array() {
			text.WriteString(run.Str)
		}
		text.WriteString("\n")
	}
	return text.String()
}
