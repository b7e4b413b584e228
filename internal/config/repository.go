package config

import (
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// CodeHost is a kind of service that holds repositories.
type CodeHost string

// The code hosts.
const (
	GitHub CodeHost = "github"
	GitLab CodeHost = "gitlab"
)

var repositoryForm = memo.Pattern(`^(?i:(?:https://|git@)?(github|gitlab)(?:\.com[/:]|:))([\w.-]+(?:/[\w.-]+?)+?)(?:\.git)?/?$`)

// SplitRepository reads github:OWNER/NAME or gitlab:GROUP/NAME, or the address of one on github.com or gitlab.com.
func SplitRepository(text string) (host CodeHost, path string, ok bool) {
	m := repositoryForm().FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return "", "", false
	}
	host, path = CodeHost(strings.ToLower(m[1])), m[2]
	return host, path, host == GitLab || strings.Count(path, "/") == 1
}

func (v validator) repository(at, text string) {
	if _, _, ok := SplitRepository(text); text != "" && !ok {
		v.fail(at+".repository", "%q is not github:OWNER/NAME or gitlab:GROUP/NAME; GITHUB_API_URL or CI_API_V4_URL names a host of your own", text)
	}
}
