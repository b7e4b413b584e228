package origin

import "strings"

// Run is what the records tell of a pipeline's run.
type Run struct {
	Repository string `json:"repository,omitempty"`
	Branch     string `json:"branch,omitempty"`
	ID         string `json:"id,omitempty"`
}

// sourceOf reads the repository and branch in a GitHub or GitLab OIDC subject.
func sourceOf(subject string) Run {
	kind, rest, _ := strings.Cut(withoutIDs(subject), ":")
	var branchKey string
	switch kind {
	case "repo":
		branchKey = ":ref:refs/heads/"
	case "project_path":
		branchKey = ":ref_type:branch:ref:"
	default:
		return Run{}
	}
	repository, _, _ := strings.Cut(rest, ":")
	_, branch, _ := strings.Cut(rest, branchKey)
	branch, _, _ = strings.Cut(branch, ":") // git allows no colon in a branch, so one starts the next claim
	return Run{Repository: repository, Branch: branch}
}

// withoutIDs turns GitHub's "repo:acme@1/infra@2:…" into "repo:acme/infra:…".
func withoutIDs(subject string) string {
	if !strings.Contains(subject, "@") {
		return subject
	}
	claims := strings.SplitN(subject, ":", 3)
	if len(claims) < 2 || claims[0] != "repo" {
		return subject
	}
	names := strings.Split(claims[1], "/")
	for i, name := range names {
		names[i], _, _ = strings.Cut(name, "@")
	}
	claims[1] = strings.Join(names, "/")
	return strings.Join(claims, ":")
}

// runID looks along the whole chain, because a provider that assumes a second role seldom names that session.
func runID(who Caller, behind chain) string {
	id := who.runID()
	for i := 0; id == "" && i < len(behind.links); i++ {
		id = behind.links[i].runID()
	}
	return id
}

func (c Caller) runID() string {
	if c.Kind != role || isInstanceID(c.Session) || strings.HasPrefix(c.Session, "botocore-session-") {
		return ""
	}
	return runIn(c.Session)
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
