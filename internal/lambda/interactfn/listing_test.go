package interactfn

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/events/reviews"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
	"github.com/driftledger/driftledger/internal/view"
)

func TestHistoryNamesThePullRequestAndModule(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	logs := story.Logs("orders", "orders", 30)
	s.Save("network", story.At(0), story.Instance(strings.Replace(string(logs), "{", `{"module":"module.audit",`, 1)))
	var merges []reviews.Merge
	apply := func(title string) {
		merge := story.Merged(len(merges)+1, story.At(float64(10*len(merges)+10)))
		merge.Title = title
		merges = append(merges, merge)
		s.Play(s.Start(merge).Retain(merge.At, "orders", 30))
		s.Trace(merges...)
	}
	ask := func(wanted ...string) {
		t.Helper()
		for _, name := range []string{"orders", "module.audit.aws_cloudwatch_log_group.orders"} {
			m, err := history(t.Context(), s.Ledger, s.Config, name)
			if err != nil || m.Size() > view.MaxSize {
				t.Fatalf("%s: %d bytes, %v", name, m.Size(), err)
			}
			shown := strings.Join(m.Lines(), "\n") + "\n" + m.Paragraphs[0][1][0].URL
			for _, want := range wanted {
				if !strings.Contains(shown, want) {
					t.Errorf("%q is not in:\n%s", want, shown)
				}
			}
		}
	}

	apply("Keep\nlogs")
	ask("by infra, in module.audit\npull request #1 \"Keep", "approved by noor", "From pull request #1", "/acme/infra/pull/1")

	for range maxPastChanges {
		apply(strings.Repeat("🚀", 200))
	}
	ask("From pull request #16", "These are the newest")

	for n := range maxPastChanges {
		s.Play(story.Console("dana@example.com").Retain(story.At(float64(500+n)), "orders", 1))
	}
	ask("in module.audit\npull request #16")
}
