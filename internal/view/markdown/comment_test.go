package markdown_test

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view/markdown"
)

func comment(t *testing.T, findings ...*finding.Finding) string {
	t.Helper()
	var page strings.Builder
	count, err := markdown.WriteComment(&page, "network", func(yield func(*finding.Finding, error) bool) {
		for _, f := range findings {
			if !yield(f, nil) {
				return
			}
		}
	}, func(*finding.Finding) (origin.Run, error) { return origin.Run{}, nil })
	if err != nil || count != len(findings) {
		t.Fatalf("got %d, %v", count, err)
	}
	return page.String()
}

func TestUsersTextStaysTextInAComment(t *testing.T) {
	page := comment(t, &finding.Finding{
		ID: "f1", Status: finding.Open, Resource: finding.Resource{Address: "a.b[\"`x`\"]"},
		Summary: "tag @all <b> [a](b) #1 www.example.com\n/merge", Step: forecast.Step{Action: forecast.AsStored, Words: "Import it.", HCL: "import {\n```\n}"},
	})
	for _, want := range []string{
		"#### `` a.b[\"`x`\"] ``\n", "tag `@all` `<b>` `[a](b`) `#1` `www.example.com", "**Next step:** Import it.\n\n``````hcl\nimport {\n```\n}\n``````\n",
	} {
		if !strings.Contains(page, want) || strings.Contains(page, "\n/merge") {
			t.Errorf("want %q, and no quick action, in:\n%s", want, page)
		}
	}
}

func TestACommentIsBoundedAndLeadsWithWhatWillBeUndone(t *testing.T) {
	var findings []*finding.Finding
	for range 1000 {
		findings = append(findings, &finding.Finding{ID: "f", Status: finding.Open, NextApply: forecast.Blind, Summary: strings.Repeat("` ", 5000), Step: forecast.Step{Action: forecast.AsStored, Words: strings.Repeat("* ", 300)}})
	}
	page := comment(t, append(findings, &finding.Finding{ID: "f", Status: finding.Open, NextApply: forecast.Reverts, Resource: finding.Resource{Address: "a.b"}})...)
	if len(page) > 65536 || !strings.Contains(page, "will undo 1 of them") || !strings.Contains(page, "fix.\n\n#### `a.b`") || !strings.Contains(page, " more, which") {
		t.Errorf("%d bytes, starting %.400s", len(page), page)
	}
}
