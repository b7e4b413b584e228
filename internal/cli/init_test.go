package cli_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftledger/driftledger/internal/cli"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func TestInitAsksOrganizationsOnlyWhenItMay(t *testing.T) {
	for name, c := range map[string]struct {
		flag, want, warning string
		denied              bool
		requests            int32
	}{
		"local":  {flag: "--force", want: `# "111111111111": "account-111111111111"`},
		"asked":  {flag: "--account-names", want: "\n  \"111111111111\": \"prod\"  ## 7 changes\n  \"222222222222\": \"Log archive\"  ## 0 changes\n\n", requests: 2},
		"denied": {flag: "--account-names", want: `# "111111111111"`, warning: "AccessDeniedException", denied: true, requests: 1},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				reply := `{"Accounts":[{"Id":"222222222222","Name":"Log archive","State":"ACTIVE"},{"Id":"333333333333","Name":"old","State":"CLOSED"}]}`
				switch first := requests.Add(1) == 1; {
				case c.denied:
					w.WriteHeader(http.StatusBadRequest)
					reply = `{"__type":"AccessDeniedException"}`
				case first:
					reply = `{"Accounts":[{"Id":"111111111111","Name":"prod","State":"ACTIVE"}],"NextToken":"more"}`
				}
				_, _ = io.WriteString(w, reply)
			}))
			defer server.Close()

			var stdout, stderr strings.Builder
			env := plainEnv(&stdout, &stderr)
			env.AWS = func(context.Context) (aws.Config, error) { return (&standin.Cloud{URL: server.URL}).Config(), nil }
			status := cli.Run(t.Context(), []string{"init", "--out", "-", c.flag, "../../events/estate/trail.json"}, env)
			if status != 0 || requests.Load() != c.requests || !strings.Contains(stdout.String(), c.want) ||
				!strings.Contains(stderr.String(), c.warning) || c.warning == "" && stderr.Len() > 0 {
				t.Errorf("status %d after %d requests:\n%s%s", status, requests.Load(), &stderr, &stdout)
			}
		})
	}
}
