package slacktest

import (
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const responsePath = "response"

// Form is a modal that was opened.
type Form struct {
	Trigger, ID, Title, Metadata string
	Inputs                       []string // their block ids
	View                         string   // JSON
}

// Response is a message for one user: a slash command's reply, or a post to a response_url.
type Response struct {
	Message
	Ephemeral, Replaces bool
}

// ParseResponse reads a response's body. It also gives the code with which Slack would refuse it, or "".
func ParseResponse(body []byte) (Response, string) {
	doc := gjson.ParseBytes(body)
	r := Response{
		Message:   Message{Text: doc.Get("text").Str, Blocks: doc.Get("blocks").Raw},
		Ephemeral: doc.Get("response_type").Str != "in_channel",
		Replaces:  doc.Get("replace_original").Bool(),
	}
	return r, r.check(maxSize)
}

// ResponseURL is a response_url to put in a request to the app.
func (s *Server) ResponseURL() string { return s.URL + responsePath }

// Responses gives what was posted to ResponseURL, in order.
func (s *Server) Responses() []Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.responses)
}

// Forms gives the modals that were opened, in order.
func (s *Server) Forms() []Form {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.forms)
}

// AddUser puts a user in the workspace.
func (s *Server) AddUser(id, email string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users[id] = email
}

// FailLookups fails every look-up of a user, until it is called with the zero Failure.
// FailNext and FailAll leave them alone.
func (s *Server) FailLookups(failure Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.directory = failure
}

// Lookups counts the look-ups of users so far, failed ones included.
func (s *Server) Lookups() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lookups
}

type user struct {
	ID      string  `json:"id"`
	Profile profile `json:"profile"`
}

type profile struct {
	Email string `json:"email,omitempty"`
}

func (s *Server) lookUp(method string, r *http.Request) (reply, Failure) {
	s.lookups++
	if s.directory != (Failure{}) {
		return reply{Error: s.directory.Code}, s.directory
	}
	byID := method == "users.info"
	for id, email := range s.users {
		if byID && id == r.Form.Get("user") || !byID && strings.EqualFold(email, r.Form.Get("email")) {
			return reply{OK: true, User: &user{id, profile{email}}}, Failure{}
		}
	}
	if byID {
		return reply{Error: "user_not_found"}, Failure{}
	}
	return reply{Error: "users_not_found"}, Failure{}
}

func (s *Server) respond(r *http.Request) (reply, Failure) {
	body, err := io.ReadAll(r.Body)
	response, code := ParseResponse(body)
	if err != nil || code != "" {
		return reply{Error: code}, Failure{Status: http.StatusBadRequest}
	}
	s.responses = append(s.responses, response)
	return reply{OK: true}, Failure{}
}

func (s *Server) openForm(r *http.Request) reply {
	body, err := io.ReadAll(r.Body)
	trigger, view := gjson.GetBytes(body, "trigger_id").Str, gjson.GetBytes(body, "view")
	switch {
	case err != nil, trigger == "", !validView(view):
		return reply{Error: "invalid_arguments"}
	case s.triggers[trigger]:
		return reply{Error: "exchanged_trigger_id"}
	}
	s.triggers[trigger] = true
	form := Form{Trigger: trigger, ID: view.Get("callback_id").Str, Title: view.Get("title.text").Str, Metadata: view.Get("private_metadata").Str, View: view.Raw}
	for _, id := range view.Get(`blocks.#(type=="input")#.block_id`).Array() {
		form.Inputs = append(form.Inputs, id.Str)
	}
	s.forms = append(s.forms, form)
	return reply{OK: true}
}

func validView(view gjson.Result) bool {
	for _, input := range view.Get(`blocks.#(type=="input")#`).Array() {
		choices := input.Get("element.options.#.text.text").Array()
		if !within(input.Get("label.text"), 1, 2000) || input.Get("element.max_length").Int() > 3000 || len(choices) > 10 ||
			slices.ContainsFunc(choices, func(label gjson.Result) bool { return !within(label, 1, 75) }) {
			return false
		}
	}
	return within(view.Get("title.text"), 1, 24) && within(view.Get("submit.text"), 1, 24) &&
		within(view.Get("private_metadata"), 0, 3000) && within(view.Get("callback_id"), 0, 255) && view.Get("blocks.#").Int() <= 100
}
