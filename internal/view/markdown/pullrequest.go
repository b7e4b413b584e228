package markdown

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/view"
)

// PullRequest gives the title and the description of the request that keeps a finding's latest changes.
// The title is also a commit's subject, where nothing can be quoted, so it holds no user's text but the address.
func PullRequest(f *finding.Finding, changes []*judge.Change, by string) (title, body string) {
	block, _, _ := strings.Cut(f.Resource.Address, "[")
	title = "Keep the change to " + cmp.Or(block, "an unmanaged resource")
	var b strings.Builder
	fmt.Fprintf(&b, "%s was changed outside its pipeline, and %s chose to keep that.\n\n", code(cmp.Or(f.Resource.Address, f.Resource.ID)), code(by))
	for _, c := range changes {
		fmt.Fprintf(&b, "- %s UTC: %s, by %s via %s\n", view.Minute(c.Time), code(c.Summary), code(c.Actor.Name), c.Origin)
	}
	if earlier := f.Changes - len(changes); earlier > 0 {
		fmt.Fprintf(&b, "- and %s before those\n", text.Count(earlier, "change"))
	}
	if len(changes) == 0 {
		fmt.Fprintf(&b, "- %s UTC: %s\n", view.Minute(f.OpenedAt), code(f.Summary))
	}
	if f.Resource.State == "" {
		fmt.Fprintf(&b, "\nFinding %s closes as imported once the state holds the resource.\n", code(f.ID))
		return title, b.String()
	}
	fmt.Fprintf(&b, "\nFinding %s closes as adopted once a state or a plan of the default branch shows that the code agrees.\n", code(f.ID))
	return title, b.String()
}
