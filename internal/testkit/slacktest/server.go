// Package slacktest is a stand-in for Slack's chat API, on loopback.
package slacktest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

// Server takes any token, and has every channel that it is not told to Refuse. It refuses
// messages past Slack's limits, and fails the test if it is called within a Retry-After.
type Server struct {
	// URL ends in a slash, as SLACK_API_URL does.
	URL string

	t          testing.TB
	mu         sync.Mutex
	messages   []Message
	channels   map[string]string // names by id
	refusals   map[string]string // error codes by channel name
	script     []Failure
	outage     Failure
	maxSize    int
	calls      int
	quietUntil time.Time

	users     map[string]string // e-mail addresses by id
	directory Failure
	lookups   int
	forms     []Form
	triggers  map[string]bool // those that are spent
	responses []Response
}

// Failure is a way to fail a call. The zero value lets it through.
type Failure struct {
	Status     int    // an HTTP status
	Code       string // an error code in the reply
	RetryAfter int    // in seconds
	Hang       bool   // no reply, until the caller gives up
	Acts       bool   // the call takes effect all the same
}

// New starts a server that stops with the test.
func New(t testing.TB) *Server {
	s := &Server{t: t, channels: map[string]string{}, refusals: map[string]string{}, maxSize: maxSize}
	s.users, s.triggers = map[string]string{}, map[string]bool{}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/"
	return s
}

// Messages gives the messages as they now stand, in the order in which they were posted.
func (s *Server) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// Calls counts the requests so far, failed ones included, but not look-ups of users or responses.
func (s *Server) Calls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}

// FailNext fails the next calls, one in each way given.
func (s *Server) FailNext(failures ...Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, failures...)
}

// FailAll fails every call, until it is called with the zero Failure.
func (s *Server) FailAll(failure Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outage = failure
}

// Refuse answers calls on a channel with an error code, such as is_archived. An empty code ends that.
func (s *Server) Refuse(channel, code string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusals[channelName(channel)] = code
}

// LimitSize sets how many characters of text and URLs one message's blocks may hold.
func (s *Server) LimitSize(characters int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.maxSize = characters
}

// Delete removes a message, as a person might.
func (s *Server) Delete(ts string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.messages = slices.DeleteFunc(s.messages, func(m Message) bool { return m.TS == ts })
}

type reply struct {
	OK      bool   `json:"ok"`
	Error   string `json:"error,omitempty"`
	Channel string `json:"channel,omitempty"`
	TS      string `json:"ts,omitempty"`
	User    *user  `json:"user,omitempty"`
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	answer, failure := s.answer(r)
	if failure.Hang {
		<-r.Context().Done()
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if failure.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(failure.RetryAfter))
	}
	w.WriteHeader(max(failure.Status, http.StatusOK))
	if err := json.MarshalWrite(w, answer); err != nil {
		s.t.Logf("slacktest: reply: %v", err)
	}
}

func (s *Server) answer(r *http.Request) (reply, Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch method := path.Base(r.URL.Path); {
	case strings.HasPrefix(method, "users."):
		return s.lookUp(method, r)
	case method == responsePath:
		return s.respond(r)
	}
	s.calls++
	if early := time.Until(s.quietUntil); early > 0 {
		s.t.Errorf("slacktest: called %s before Retry-After had passed", early)
	}
	failure := s.outage
	if len(s.script) > 0 {
		failure, s.script = s.script[0], s.script[1:]
	}
	if failure == (Failure{}) {
		return s.act(r), failure
	}
	if failure.Acts {
		s.act(r)
	}
	s.quietUntil = time.Now().Add(time.Duration(failure.RetryAfter) * time.Second)
	return reply{Error: failure.Code}, failure
}

func (s *Server) act(r *http.Request) reply {
	method := path.Base(r.URL.Path)
	if method == "views.open" {
		return s.openForm(r)
	}
	name, byID := s.channels[r.Form.Get("channel")]
	if !byID {
		name = channelName(r.Form.Get("channel"))
	}
	m := Message{Channel: name, Text: r.Form.Get("text"), Blocks: r.Form.Get("blocks")}
	switch {
	case method != "chat.postMessage" && method != "chat.update":
		return reply{Error: "unknown_method"}
	case r.Form.Get("token") == "" && r.Header.Get("Authorization") == "":
		return reply{Error: "not_authed"}
	case name == "#", method == "chat.update" && !byID:
		return reply{Error: "channel_not_found"}
	case s.refusals[name] == "is_archived" && method == "chat.update":
		return reply{Error: "is_inactive"}
	case s.refusals[name] != "":
		return reply{Error: s.refusals[name]}
	}
	if code := m.check(s.maxSize); code != "" {
		return reply{Error: code}
	}
	if method == "chat.update" {
		m.TS = r.Form.Get("ts")
		i := slices.IndexFunc(s.messages, func(old Message) bool { return old.TS == m.TS && old.Channel == name })
		if i < 0 {
			return reply{Error: "message_not_found"}
		}
		m.Updates = s.messages[i].Updates + 1
		s.messages[i] = m
	} else {
		m.TS = fmt.Sprintf("1796000000.%06d", s.calls)
		m.Thread, m.Broadcast = r.Form.Get("thread_ts"), r.Form.Get("reply_broadcast") == "true"
		s.messages = append(s.messages, m)
	}
	id := fmt.Sprintf("C%X", name)
	s.channels[id] = name
	return reply{OK: true, Channel: id, TS: m.TS}
}

func channelName(channel string) string { return "#" + strings.TrimPrefix(channel, "#") }
