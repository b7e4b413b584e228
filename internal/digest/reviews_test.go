package digest_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
	"github.com/driftledger/driftledger/internal/view/markdown"
)

func TestTheShareApprovedLeavesUnknownsApart(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		const group = "sg-0123456789abcdef0"
		s := estate(t, store) // with one change by a pipeline that names no run
		approved, unapproved := story.Merged(1, story.At(2*day)), story.Merged(2, story.At(3*day))
		unapproved.Approver = ""
		run := s.Start(approved)
		s.Play(run.OpenPort(story.At(2*day+1), group, 1), run.OpenPort(story.At(2*day+2), group, 2), run.OpenPort(story.At(2*day+3), group, 3),
			s.Start(unapproved).OpenPort(story.At(3*day+1), group, 4))

		s.Clock = story.At(week + day)
		untraced := compute(t, s, first)
		equal(t, "before any lookup", untraced[""].Reviews, digest.Reviews{Unknown: 5})
		equal(t, "a word of reviews", strings.Contains(markdown.Digest(untraced[""], s.Config), "pproved"), false)
		must(t, untraced.Save(t.Context(), s.Ledger))

		s.Clock = story.At(2 * week)
		s.Trace(approved, unapproved)
		next := compute(t, s, first.Add(1))[""]
		equal(t, "the week of a stored digest, after a later lookup", text(t, next.Trend[digest.Weeks-2].Reviews),
			`{"approved":3,"unapproved":1,"review_unknown":1,"approved_unconfirmed":0,"approved_share":0.75}`)
		shown := markdown.Digest(compute(t, s, first)[""], s.Config)
		for _, want := range []string{`Share approved, of those known .* 75% \|`, `Approved .* 3 \|`, `Not approved .* 1 \|`, `Unknown .* 1 \|`} {
			equal(t, want, regexp.MustCompile(want+`\n`).MatchString(shown), true)
		}
	})
}

func TestAnApprovalOnThePipelinesWordIsToldApart(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	s.Configure(strings.Replace(story.Configuration, "{name: apps, ", `{name: apps, repository: "github:acme/infra", `, 1))
	atlantis, merge := apps, story.Merged(1, story.At(10))
	atlantis.Agent += " pull/1"
	s.Play(atlantis.Retain(story.At(5), "a", 7))
	s.Trace(merge)
	shown := markdown.Digest(compute(t, s, first)[""], s.Config)
	equal(t, shown, regexp.MustCompile(`on the pipeline's word .* 1 \|\n`).MatchString(shown), true)
}
