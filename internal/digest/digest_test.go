package digest_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
	"github.com/driftledger/driftledger/internal/view"
)

// Stories count in minutes from Monday 09:00 of the week first.
const (
	hour = 60
	day  = 24 * hour
	week = 7 * day
)

var (
	first = digest.WeekOf(story.At(0), time.UTC)
	dana  = story.Console("dana@example.com")
	apps  = story.Pipeline("apps-apply", "ASIAAPPS")
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func text(t *testing.T, value any) string {
	t.Helper()
	body, err := json.Marshal(value)
	must(t, err)
	return string(body)
}

// estate has four managed resources, two of which drift in the first week.
func estate(t *testing.T, store store.Store) *story.Stage {
	t.Helper()
	s := story.New(t, store)
	s.Save("network", story.At(-3*week), story.Group("web", "sg-0123456789abcdef0"))
	s.Save("shop", story.At(-3*week), story.Logs("a", "a", 7), story.Logs("b", "b", 7), story.Logs("c", "c", 7))
	s.Play(dana.OpenPort(story.At(0), "sg-0123456789abcdef0", 22), dana.Retain(story.At(hour), "a", 1), apps.Retain(story.At(day), "b", 30))
	return s
}

func compute(t *testing.T, s *story.Stage, w digest.Week) digest.Set {
	t.Helper()
	set, err := digest.Compute(t.Context(), s.Ledger, s.Config, w, s.Clock)
	must(t, err)
	return set
}

func sender(s *story.Stage, server *slacktest.Server) notify.DigestSender {
	connect := func(context.Context) (notify.Sink, error) { return slack.New("xoxb-test", server.URL), nil }
	return notify.DigestSender{Ledger: s.Ledger, Config: s.Config, SinkName: outbox.Slack, Connect: connect}
}

func TestStatesThatCouldNotBeReadAreNamed(t *testing.T) {
	s := estate(t, storetest.SQLite(t))
	said := func() string { return strings.Join(view.Digest(compute(t, s, first)[""], s.Config).Lines(), "\n") }
	equal(t, "with every state read", strings.Contains(said(), "could not be read"), false)
	for i := range 25 {
		must(t, s.Ledger.NoteUnread(t.Context(), ledger.Unread{State: fmt.Sprintf("s%02d", i), Error: "it is encrypted"}))
	}
	equal(t, said(), strings.Contains(said(), "25 states could not be read (s00, s01, s02, …)"), true)
}

func TestAWeekIsCountedForEachOwnerAndForAll(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s := estate(t, store)
		s.Clock = story.At(week - 1) // a minute before the high finding is overdue
		set := compute(t, s, first)
		for owner, want := range map[string]string{
			"": `["active",3,2,0.3333333333333333,null,0.5,2]`, "payments": `["active",2,1,0.5,null,0.3333333333333333,1]`,
			"platform": `["active",1,1,0,null,1,1]`, "ops": `["quiet",0,0,null,null,null,0]`,
		} {
			d := set[owner]
			equal(t, owner, text(t, []any{d.Data, d.Changes, d.OutOfBand, d.PipelineShare, d.NewPipelineShare, d.DriftRate, d.Open}), want)
		}
		var actions []string
		for _, a := range set[""].Actions {
			actions = append(actions, fmt.Sprintf("%s %s %s", a.Severity, a.Need, a.Resource))
		}
		equal(t, "actions", strings.Join(actions, "; "), "critical overdue aws_cloudwatch_log_group.a; high severe aws_security_group.web")
	})
}

func TestAQuietWeekIsNotOneWithNoData(t *testing.T) {
	s := estate(t, storetest.SQLite(t))
	must(t, gap.AdvanceSweep(t.Context(), s.Ledger.Store, gap.SweepMark{
		Folder: "trail", FirstSwept: story.At(day), Watermark: story.At(5 * week), NewestFile: story.At(3 * week),
		Gaps: []gap.TrailGap{{From: story.At(week), To: story.At(3 * week)}},
	}))
	var got []digest.Data
	for _, f := range compute(t, s, first.Add(4))[""].Trend {
		got = append(got, f.Data)
	}
	equal(t, "weeks", fmt.Sprint(got), "[no_data no_data no_data active quiet no_data quiet no_data]")
}

func TestFindingsAreCountedAsTheyStood(t *testing.T) {
	s := estate(t, storetest.SQLite(t))
	findings := s.Findings()
	decide := func(minutes float64, f *finding.Finding, d finding.Decision) {
		s.Clock, d.Reason, d.Via = story.At(minutes), "agreed", "cli"
		_, _, err := s.Ledger.Decide(t.Context(), f.ID, d, func(_, _ string) bool { return true })
		must(t, err)
	}
	except := func(from, until float64) {
		decide(from, findings[1], finding.Decision{Verb: finding.RequestException, By: "omar", Until: story.At(until)})
		decide(from+1, findings[1], finding.Decision{Verb: finding.Approve, By: "lee"})
	}
	decide(week+hour, findings[0], finding.Decision{Verb: finding.Close, By: "omar"})
	except(week+day, 2*week+day)
	except(3*week, 9*week)
	s.Clock = story.At(4 * week)
	var got []string
	for _, f := range compute(t, s, first.Add(3))[""].Trend[4:] {
		got = append(got, text(t, []any{f.Open, f.Ages.UnderMonth, f.Exceptions, f.Expiring, f.ClosedByHand, f.Repaired(), f.MedianHours}))
	}
	equal(t, "weeks", fmt.Sprint(got), "[[2,0,0,0,0,0,null] [0,0,1,1,1,0,null] [1,1,0,0,0,0,null] [0,0,1,0,0,0,null]]")
}

func TestWeeksFollowTheConfiguredZone(t *testing.T) {
	s := estate(t, storetest.SQLite(t))
	s.Configure(story.Configuration + "digest: {timezone: Pacific/Honolulu}\n") // where the first change is on Sunday
	trend := compute(t, s, first)[""].Trend
	equal(t, "changes", [2]int{trend[6].Changes, trend[7].Changes}, [2]int{1, 2})
}

// meter notes the reads of a store.
type meter struct {
	store.Store
	gets    int
	queries []store.Query
}

func (m *meter) Get(ctx context.Context, keys ...store.Key) (map[store.Key]store.Item, error) {
	m.gets++
	return m.Store.Get(ctx, keys...)
}

func (m *meter) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	if q.Index != store.Primary || strings.HasPrefix(q.Partition, "briefs#") { // states are read in parallel, from the primary index
		m.queries = append(m.queries, q)
	}
	return m.Store.Query(ctx, q)
}

func TestStoredWeeksAreReusedUntilALateRecordComes(t *testing.T) {
	db := &meter{Store: storetest.SQLite(t)}
	s := estate(t, db)
	s.Clock = story.At(week + day)
	want := text(t, compute(t, s, first.Add(1))["payments"])
	must(t, compute(t, s, first).Save(t.Context(), s.Ledger))
	db.queries = nil
	equal(t, "the digest", text(t, compute(t, s, first.Add(1))["payments"]), want)
	read := db.queries[slices.IndexFunc(db.queries, func(q store.Query) bool { return q.Index == store.Primary })]
	equal(t, "changes read from", read.From, first.Add(1).Start(time.UTC).Format("20060102T15"))

	s.Play(dana.Retain(story.At(2*day), "c", 1))
	equal(t, "after a late record", compute(t, s, first.Add(1))["payments"].Trend[6].OutOfBand, 2)
}

func TestEachDigestIsSentOnceFromMondayMorning(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s, server := estate(t, store), slacktest.New(t)
		fire := func(minutes float64) error {
			_, err := sender(s, server).Weekly(t.Context(), story.At(minutes))
			return err
		}
		must(t, fire(week-hour-1))
		equal(t, "calls before 08:00", server.Calls(), 0)
		if _, err := digest.Latest(t.Context(), s.Ledger, s.Config, "", s.Clock); !errors.Is(err, digest.ErrNotStored) {
			t.Errorf("got %v", err)
		}

		server.Refuse("#platform", "is_archived")
		server.FailNext(slacktest.Failure{}, slacktest.Failure{Status: 503})
		equal(t, "an outage fails the run", fire(week-hour) != nil, true)
		must(t, fire(week))
		metered := &meter{Store: store}
		s.Ledger = ledger.New(metered, func() time.Time { return s.Clock })
		must(t, fire(week))
		equal(t, "reads once sent", metered.gets+len(metered.queries), 1)

		var channels []string
		for _, m := range server.Messages() {
			channels = append(channels, m.Channel)
		}
		equal(t, "channels", fmt.Sprint(channels), "[#ops #ops #payments #ops]")
		equal(t, "the diverted one says why", strings.Contains(server.Messages()[3].String(), "#platform refused"), true)
		latest, err := digest.Latest(t.Context(), s.Ledger, s.Config, "payments", story.At(2*week-2*hour))
		must(t, err)
		equal(t, "stored changes", latest.Changes, 2)
	})
}

func TestARowForActionHasItsAccountActorAndButtons(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	s.Configure(story.Configuration + `accounts: {"111111111111": prod}`)
	s.Play(dana.OpenPort(story.At(0), "sg-0123456789abcdef0", 22))
	lines := view.Digest(compute(t, s, first)[""], s.Config).Lines()
	equal(t, lines[0], strings.HasPrefix(lines[0], "It is too early to say"), true)
	for _, want := range []string{"by dana@example.com in prod", "no clear owner (falls to ops)", "[Keep] [Undo] [Take] [Ask for exception]"} {
		equal(t, want, strings.Contains(strings.Join(lines, "\n"), want), true)
	}
}
