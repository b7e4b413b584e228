package digest_test

import (
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/escalation"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestTheDigestAndEscalationsAgree(t *testing.T) {
	const group = "sg-0123456789abcdef0"
	for name, c := range map[string]struct {
		excepted, changedAgain bool
		now                    time.Time
		overdue, expired       bool
	}{
		"just before the deadline":            {now: story.At(week - 1)},
		"at the deadline":                     {now: story.At(week), overdue: true},
		"the exception ran out":               {excepted: true, now: story.At(3 * day), expired: true},
		"a change reopened it before the end": {excepted: true, changedAgain: true, now: story.At(3 * day)},
	} {
		t.Run(name, func(t *testing.T) {
			s := story.New(t, storetest.SQLite(t))
			s.Clock = story.At(hour)
			s.Save("network", story.At(-week), story.Group("web", group))
			s.Play(dana.OpenPort(story.At(0), group, 22))
			if c.excepted {
				for _, d := range []finding.Decision{
					{Verb: finding.RequestException, By: "omar", Reason: "agreed", Until: story.At(2 * day)},
					{Verb: finding.Approve, By: "lee"},
				} {
					_, _, err := s.Ledger.Decide(t.Context(), s.Findings()[0].ID, d, func(_, _ string) bool { return true })
					must(t, err)
				}
			}
			s.Clock = c.now
			if c.changedAgain {
				s.Play(dana.OpenPort(story.At(day), group, 23))
			}

			need := compute(t, s, first)[""].Actions[0].Need
			equal(t, "overdue in the digest", need == digest.Overdue, c.overdue)
			equal(t, "expired in the digest", need == digest.Expired, c.expired)

			survey, err := (&escalation.Escalator{Ledger: s.Ledger, Config: s.Config, Now: s.Now}).Survey(t.Context(), outbox.Slack)
			must(t, err)
			escalated := func(kind escalation.Kind) bool {
				return slices.ContainsFunc(survey.Signs, func(sign escalation.Sign) bool { return sign.Kind == kind })
			}
			equal(t, "escalated as overdue", escalated(escalation.Overdue), c.overdue)
			equal(t, "escalated as expired", escalated(escalation.Expired), c.expired)
		})
	}
}
