package origin

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/config"
)

// inName reads a session's name or source identity: by the pipeline's template if it has one, and otherwise as CI systems usually write them.
func inName(name string, p *config.Pipeline, role string) hints {
	if p.SessionName != "" {
		return byTemplate(name, p.SessionName)
	}
	return usualNames.GetPair(name, p.Name+" "+lastPart(role), inUsualName)
}

// usualNames holds what each session's name says, since one session makes many calls.
var usualNames memo.Table[hints]

// inUsualName reads a name that has no template, given the names of its pipeline and role.
func inUsualName(name, pipelineAndRole string) hints {
	if isInstanceID(name) || strings.HasPrefix(name, "botocore-session-") {
		return hints{}
	}
	found := hints{ID: runIn(name)}
	if len(name) >= commitLength {
		found.Commit = submatch(commitInName(), name)
	}
	// Atlantis has no run's number to give, and its manual ends the name with the pull request's.
	byAtlantis := strings.Contains(strings.ToLower(name+" "+pipelineAndRole), "atlantis")
	pull := submatch(pullInName(), name)
	if byAtlantis && pull == "" {
		pull = found.ID
	}
	found.PullRequest, _ = strconv.Atoi(pull)
	if pull == found.ID {
		found.ID = ""
	}
	return found
}

const commitLength = 40

var (
	commitInName = memo.Pattern(`(?:^|[^0-9A-Za-z])([0-9a-f]{40})(?:$|[^0-9A-Za-z])`)
	pullInName   = memo.Pattern(`(?i)(?:^|[^a-z])(?:pr|mr|pull|(?:pull|merge)[-_]?request)[-_.=@]?(\d{1,9})(?:$|[^0-9a-z])`)
)

// submatch gives what a pattern's first group matches, or "".
func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

var templates memo.Table[*regexp.Regexp]

func byTemplate(name, template string) hints {
	pattern := templates.Get(template, config.SessionPattern)
	match := pattern.FindStringSubmatch(name)
	field := func(placeholder string) string {
		if i := pattern.SubexpIndex(placeholder); i >= 0 && match != nil {
			return match[i]
		}
		return ""
	}
	found := hints{ID: field("run"), Commit: field("commit")}
	found.Attempt, _ = strconv.Atoi(field("attempt"))
	found.PullRequest, _ = strconv.Atoi(field("pull_request"))
	return found
}

const (
	digits    = "0123456789"
	letters   = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	crockford = digits + "ABCDEFGHJKMNPQRSTVWXYZ"
)

// runIn finds a run's id in a session name: that of CodeBuild, HCP Terraform or Spacelift, or else a closing number.
func runIn(session string) string {
	if id, ok := strings.CutPrefix(session, "AWSCodeBuild-"); ok && len(id) == 36 && madeOf(id, digits+"abcdef-") {
		return id
	}
	var previous string
	for start := 0; start < len(session); {
		word := session[start:]
		if end := strings.IndexFunc(word, endsWord); end >= 0 {
			word = word[:end]
		}
		switch {
		case previous == "run" && session[start-1] == '-' && len(word) == 16 && madeOf(word, digits+letters):
			return "run-" + word
		case len(word) == 26 && word[0] == '0' && madeOf(word, crockford):
			return word
		}
		previous, start = word, start+len(word)+1
	}
	return closingNumber(session)
}

func endsWord(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
}

// closingNumber gives the number that ends a name, or comes before that of an attempt: "gha-8421-2".
// It is at most 12 digits, which leaves out the nanoseconds with which SDKs name a session.
func closingNumber(session string) string {
	before, separator, number := cutNumber(session)
	if number != "" && len(number) <= 2 && madeOf(separator, "-_.") {
		if _, _, run := cutNumber(before); run != "" {
			return run
		}
	}
	return number
}

// cutNumber cuts a separator and a number off the end of a name. With none, the number is empty.
func cutNumber(name string) (before, separator, number string) {
	i := len(strings.TrimRight(name, digits))
	if i == 0 || len(name)-i > 12 || !madeOf(name[i-1:i], "-_.@=") {
		return "", "", ""
	}
	return name[:i-1], name[i-1 : i], name[i:]
}

func madeOf(s, alphabet string) bool { return strings.Trim(s, alphabet) == "" }
