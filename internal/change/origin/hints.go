package origin

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// hints are what a caller says of its run. They earn no trust: a lookup believes them only if the code's host agrees.
type hints struct {
	ID          string `json:"id,omitempty"`
	Attempt     int    `json:"attempt,omitzero"`
	Commit      string `json:"commit,omitempty"`
	Branch      string `json:"branch,omitempty"`
	PullRequest int    `json:"pull_request,omitzero"`
}

// or fills in what is missing from weaker hints. An attempt stays with its own run.
func (h hints) or(weaker hints) hints {
	if h.ID == "" || h.ID == weaker.ID {
		h.ID, h.Attempt = weaker.ID, cmp.Or(h.Attempt, weaker.Attempt)
	}
	h.Commit, h.Branch, h.PullRequest = cmp.Or(h.Commit, weaker.Commit), cmp.Or(h.Branch, weaker.Branch), cmp.Or(h.PullRequest, weaker.PullRequest)
	return h
}

var commitForm = memo.Pattern(`^[0-9a-f]{7,64}$`)

// asCommit gives "" for what cannot be a commit's id.
func asCommit(text string) string { return commitForm().FindString(strings.ToLower(text)) }

var runForm = memo.Pattern(`^[\w.:-]{1,100}$`)

// inUserAgent reads what TF_APPEND_USER_AGENT adds, such as "commit/SHA run/ID", and what GitHub's
// configure-aws-credentials does, such as "md/run_id#ID". S3 logs a user agent in brackets.
func inUserAgent(agent string) (h hints) {
	for word := range strings.FieldsSeq(strings.Trim(agent, "[]")) {
		key, value, _ := strings.Cut(word, "/")
		if key == "md" {
			key, value, _ = strings.Cut(value, "#")
		}
		switch key {
		case "run", "run_id":
			h.ID = runForm().FindString(value)
		case "attempt":
			h.Attempt = positive(value)
		case "commit":
			h.Commit = asCommit(value)
		case "pull":
			h.PullRequest = positive(value)
		}
	}
	return h
}

func positive(text string) int {
	n, _ := strconv.ParseUint(text, 10, 31)
	return int(n)
}

// inIssuingCall reads the user agent and the session tags of a call that issued a session.
func inIssuingCall(r *cloudtrail.Record) hints {
	var tagged hints
	for _, tag := range gjson.GetBytes(r.Request, "tags").Array() {
		switch value := tag.Get("value").Str; strings.ToLower(tag.Get("key").Str) {
		case "commit":
			tagged.Commit = asCommit(value)
		case "branch":
			tagged.Branch = strings.TrimPrefix(value, "refs/heads/")
		case "runid", "run_id":
			tagged.ID = runForm().FindString(value)
		}
	}
	h := inUserAgent(r.UserAgent).or(tagged)
	h.ID, h.Commit = strings.Clone(h.ID), strings.Clone(h.Commit) // a session must not keep its record in memory
	return h
}

// order ranks two copies' hints. Any come after none.
func (h hints) order() string {
	if h == (hints{}) {
		return ""
	}
	return fmt.Sprint(h)
}
