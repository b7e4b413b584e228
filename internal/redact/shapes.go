package redact

import (
	"regexp"
	"strings"
	"sync"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// shape is a way in which a secret shows in free text. Its pattern is slow, so it is run only on a text that could match.
type shape struct {
	pattern func() *regexp.Regexp // all of a match is secret but its first group and those named quote and after
	marks   string                // a match holds one of these characters, if any are given
	hints   []hint                // and, once lowered, one of these
}

type hint struct {
	text  string
	bytes byteSet
}

// byteSet tells roughly which bytes a text holds, which rules out most hints without a search.
type byteSet uint64

func bytesOf(text string) byteSet {
	var set byteSet
	for i := range len(text) {
		set |= 1 << ((text[i] - text[i]>>6<<5) % 64) // moves the letters clear of the digits
	}
	return set
}

func newShape(pattern, marks string, hints ...string) shape {
	s := shape{pattern: memo.Pattern(pattern), marks: marks}
	for _, text := range hints {
		s.hints = append(s.hints, hint{text, bytesOf(text)})
	}
	return s
}

func (s *shape) couldMatch(lower string, holds byteSet) bool {
	for _, h := range s.hints {
		if h.bytes&^holds == 0 && strings.Contains(lower, h.text) {
			return s.marks == "" || strings.ContainsAny(lower, s.marks)
		}
	}
	return false
}

// shapes are made on first use, to keep start-up quick.
var shapes = sync.OnceValue(func() []shape {
	const (
		word = `(?:password|passwd|pwd|passphrase|secret|token|(?:api|access|account|private|secret|shared)[_-]?key)`
		// A quoted value may be left open by a message that was cut.
		value = `(?:(?P<quote>\\")[^"\\]+|(?P<quote>")(?:[^"\\]|\\.)+|(?P<quote>')[^']+|[^\s&;"'\\][^\s&;"']*)`
	)
	words := []string{"passw", "pwd", "passphrase", "secret", "token", "key"}
	return []shape{
		newShape(`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)`, "", "private key"),
		// The password in a URL, a signed URL's signature, and a webhook whose path is its key.
		newShape(`(://[^\s/:@"]*:)[^\s/"]+(?P<after>@)`, "@", "://"),
		newShape(`(://[^\s/:@"\[]*:)(?:\d*[^\s/"@\d][^\s/"@]*)?/[^\s"@]*(?P<after>@)`, "@", "://"), // with a slash, after what is no port
		newShape(`(?i)([?&;](?:x-amz-(?:signature|credential)|x-goog-signature|signature|sig|key|code)=)[^\s&"']+`, "=", "?"),
		newShape(`(://(?:hooks\.slack\.com|discord(?:app)?\.com/api/webhooks|[\w.-]+\.webhook\.office\.com|events\.pagerduty\.com)/)[^\s"']+`,
			"/", "hooks", "webhook", "pagerduty"),
		newShape(`(\bBearer |(?i:authorization)["']?[:=] ?["']?Basic )[\w.~+/=-]{8,}`, "", "bearer ", "basic "),
		// Assignments in connection strings, scripts, YAML and JSON. A bare colon is not one: ARNs are full of them.
		newShape(`(?i)(`+word+`(?:[ \t]*=[ \t]*|:[ \t]+|\\?["'][ \t]*[:=][ \t]*)|--[\w-]*`+word+` +)`+value, "= \t\"'", words...),
		// Tokens that say what they are: JWT, GitHub, GitLab, Slack, Stripe and STS.
		newShape(`()\b(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|[sr]k_live_\w{16,}|(?:IQoJb3JpZ2lu|F[wQ]oGZXIvYXdz)[\w+/=]{20,})`,
			"", "eyj", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "k_live_", "iqojb3", "ogzxivyxdz"),
		// The same for other vendors, and AppSync's keys.
		newShape(`()\b(?:sk-(?:ant|proj|svcacct)-[\w-]{20,}|[sr]k_test_\w{16,}|whsec_\w{20,}|AIza[\w-]{35}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20,}`+
			`|SG\.[\w-]{16,}\.[\w-]{16,}|(?:npm|hf|glsa|glc|dckr_pat|do[opr]_v1|shp(?:at|ss|ca|pa)|lin_api|sntry[su])_[A-Za-z0-9][\w=-]{25,}`+
			`|pypi-AgE[\w-]{20,}|hv[sb]\.[\w-]{20,}|\w{14}\.atlasv1\.[\w=-]{20,}|xapp-\d-[\w-]{10,}|gl(?:rt|dt|ptt)-[\w-]{20,}`+
			`|NRAK-\w{27}|dapi[0-9a-f]{32}|ATATT3[\w=-]{20,}|AGE-SECRET-KEY-1\w{20,}|da2-[a-z0-9]{26})`, "",
			strings.Fields(`sk- k_test_ whsec_ aiza gocspx- ya29. sg. npm_ hf_ glsa_ glc_ dckr_ _v1_ shp lin_api_ sntry pypi-
				hvs. hvb. .atlasv1. xapp- glrt- gldt- glptt- nrak- dapi atatt3 age-secret da2-`)...),
		// A secret in a sentence is told from a word by a digit or a sign: "the password is hunter2".
		newShape(`(?i)((?:`+word+`|\bpass|\bpw|\bcreds|\bcredentials|\blogin)(?: (?:is|was|to))?:? +["']?)`+
			`(?:[a-z-]{4,}[0-9!@#$%^&*+][^\s"']*|[a-z-]*[0-9!@#$%^&*+][^\s"']{4,})`,
			" ", append(words, "pass", "pw", "cred", "login")...),
		newShape(`(?i)((?:\b|_)(?:pass|pw|psk|auth) ?= ?|(?:^|\s)(?:password|passwd|pwd|pass|pw):)[^\s&;"']+`, "=:", "pass", "pw", "psk", "auth"),
		// The user part of a URL, with or without a password.
		newShape(`(://)[^\s/"@]+(?P<after>@)`, "@", "://"),
		// What validation errors repeat of a request that CloudTrail itself has hidden.
		newShape(`(?s)(String measured: ).+`, "", "string measured"),
		newShape(`(?i)(Value )'[^']*'(?P<after> at '[\w.]*(?:`+word+`|secretString|userData|variables|value)')`, "", "' at '"),
	}
})

// scrub removes whatever is shaped like a secret from free text.
func scrub(text string) string {
	const shortest = len("pwd=x")
	if len(text) < shortest {
		return text
	}
	lower := strings.ToLower(text)
	holds, all := bytesOf(lower), shapes()
	for i := range all {
		if s := &all[i]; s.couldMatch(lower, holds) {
			text = s.pattern().ReplaceAllString(text, "${1}${quote}"+Placeholder+"${after}")
		}
	}
	return text
}

// secretShaped reports whether a text holds something that is shaped like a secret.
func secretShaped(text string) bool { return scrub(text) != text }
