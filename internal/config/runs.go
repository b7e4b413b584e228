package config

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// runPlaceholders gives what each placeholder of a session's name may stand for.
var runPlaceholders = map[string]string{
	"{run}": `(?P<run>.+?)`, "{attempt}": `(?P<attempt>\d{1,4})`, "{commit}": `(?P<commit>[0-9a-f]{7,64})`, "{pull_request}": `(?P<pull_request>\d{1,9})`,
}

var templatePiece = memo.Pattern(`\{[^{}]*\}|\*|[^{*]+|\{`)

// SessionPattern gives the expression for a pipeline's session_name. It has a group for each placeholder, of the same name.
func SessionPattern(template string) *regexp.Regexp {
	return regexp.MustCompile("^" + templatePiece().ReplaceAllStringFunc(template, func(piece string) string {
		if group, ok := runPlaceholders[piece]; ok {
			return group
		}
		return strings.ReplaceAll(regexp.QuoteMeta(piece), `\*`, ".*?")
	}) + "$")
}

// RunFields are the values for a run_url's placeholders.
type RunFields struct {
	Repository, Run, Commit string
	Attempt, PullRequest    int
}

// RunLink fills in the pipeline's run_url. It is empty if a placeholder has no value.
func (p *Pipeline) RunLink(f RunFields) string {
	if p.RunURL == "" {
		return ""
	}
	values := map[string]string{
		"{repository}": strings.ReplaceAll(url.PathEscape(f.Repository), "%2F", "/"), "{run}": url.QueryEscape(f.Run), "{commit}": f.Commit,
		"{attempt}": strconv.Itoa(f.Attempt), "{pull_request}": strconv.Itoa(f.PullRequest),
	}
	whole := true
	link := templatePiece().ReplaceAllStringFunc(p.RunURL, func(piece string) string {
		value, isPlaceholder := values[piece]
		if !isPlaceholder {
			return piece
		}
		whole = whole && value != "" && value != "0"
		return value
	})
	if !whole {
		return ""
	}
	return link
}

func (v validator) runs(at string, p Pipeline) {
	v.repository(at, p.Repository)
	v.placeholders(at+".session_name", p.SessionName)
	v.placeholders(at+".run_url", strings.ReplaceAll(p.RunURL, "{repository}", ""))
	if p.SessionName != "" && SessionPattern(p.SessionName).NumSubexp() == 0 {
		v.fail(at+".session_name", "%q has no placeholder, so it names no run; `sessions` says which names are trusted", p.SessionName)
	}
	if p.RunURL != "" && !strings.HasPrefix(p.RunURL, "https://") && !strings.HasPrefix(p.RunURL, "http://") {
		v.fail(at+".run_url", "%q does not start with https://", p.RunURL)
	}
}

func (v validator) placeholders(at, template string) {
	for _, piece := range templatePiece().FindAllString(template, -1) {
		if strings.HasPrefix(piece, "{") && runPlaceholders[piece] == "" {
			v.fail(at, "%s is not {run}, {attempt}, {commit} or {pull_request}", piece)
		}
	}
}
