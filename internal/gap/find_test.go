package gap_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// world is a ledger with one configured account, at 09:00 on 9 March.
type world struct {
	*story.Stage
	t *testing.T
}

func newWorld(t *testing.T, s store.Store) world {
	w := world{story.New(t, s), t}
	w.Configure(story.Configuration + `accounts: {"111111111111": prod}`)
	return w
}

func march(day int) time.Time { return time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC) }

func (w world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// read notes a trail's file for each day, each with a write to a service.
func (w world) read(region, service string, days ...int) {
	w.t.Helper()
	w.check(gap.Begin(w.t.Context(), w.Ledger))
	for _, day := range days {
		file := gap.NewFile(fmt.Sprintf("logs/%s_CloudTrail_%s_202603%02dT1005Z_a1.json.gz", story.Account, region, day))
		for _, at := range []time.Time{march(day).Add(-time.Minute), march(day)} {
			file.Add(&cloudtrail.Record{Recipient: story.Account, Region: region, Source: service + ".amazonaws.com", Time: at})
		}
		w.check(gap.Note(w.t.Context(), w.Ledger, file.Watches()...))
	}
}

func (w world) expect(since time.Time, want ...string) {
	w.t.Helper()
	gaps, err := gap.Find(w.t.Context(), w.Ledger, w.Config, since, march(31))
	w.check(err)
	var got []string
	for _, g := range gaps {
		got = append(got, fmt.Sprintf("%s %s %s to %s", g.Cause, g.Region, g.Since.Format("2 15:04"), g.Until.Format("2 15:04")))
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("got %q, want %q", got, want)
	}
}

func TestMissingDays(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s store.Store) {
		w := newWorld(t, s)
		w.read(story.Region, "ec2", 2, 3, 7, 8)
		w.expect(march(1), "unread eu-west-1 4 00:00 to 6 23:59")
		w.expect(march(5), "unread eu-west-1 5 00:00 to 6 23:59")
		w.read(story.Region, "ec2", 3, 4, 5, 6)
		w.expect(march(1))

		w.Clock = march(10).Add(30 * time.Minute)
		w.expect(march(1))
		w.Clock = march(10).Add(2 * time.Hour)
		w.expect(march(1), "unread eu-west-1 9 00:00 to 9 23:59")
	})
}

func TestOnlyARegionInSteadyUseHasGapsOfItsOwn(t *testing.T) {
	w := newWorld(t, storetest.SQLite(t))
	w.read(story.Region, "ec2", 2, 3, 4, 5, 6, 7, 8)
	w.read("us-east-1", "iam", 2, 3, 4, 5)
	w.read("ap-south-1", "ec2", 3, 6)
	w.read("us-west-2", "ec2", 2, 3, 4)
	w.expect(march(6), "unread us-west-2 6 00:00 to 8 23:59")
}

func TestTheRestOfADayAfterItsLastScan(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s store.Store) {
		w := newWorld(t, s)
		scan := func(region string, day int, began time.Time) {
			watch := gap.Watch{SourceDay: gap.SourceDay{Account: story.Account, Region: region, Day: march(day).Format(time.DateOnly)}, InUse: true}
			w.check(gap.Note(t.Context(), w.Ledger, gap.Scanned([]gap.Watch{watch}, began)...))
		}
		w.read(story.Region, "ec2", 2, 3, 4, 5)
		scan(story.Region, 6, march(6).Add(15*time.Hour))
		scan(story.Region, 6, march(6).Add(9*time.Hour))
		scan(story.Region, 8, march(6).Add(9*time.Hour)) // by a clock that is behind
		w.expect(march(1), "unread eu-west-1 6 15:00 to 8 23:59")

		// Another region's scan does not stand for a steady one, but a steady one's does for a quiet one.
		w.read(story.Region, "ec2", 7, 8)
		w.read("ap-south-1", "ec2", 6)
		scan("ap-south-1", 7, march(7).Add(9*time.Hour))
		w.expect(march(1), "unread eu-west-1 6 15:00 to 6 23:59")
		scan(story.Region, 6, march(7))
		w.expect(march(1))
	})
}

func TestChangesWithoutWatches(t *testing.T) {
	change := story.Console("dana").CreateLogs(march(4), "/app", "payments")

	earlierVersion := newWorld(t, storetest.SQLite(t))
	earlierVersion.Play(change)
	earlierVersion.expect(march(1))
	earlierVersion.read(story.Region, "ec2", 1, 6, 7, 8)
	earlierVersion.expect(march(1), "unread eu-west-1 5 00:00 to 5 23:59")

	unfinishedScan := newWorld(t, storetest.SQLite(t))
	unfinishedScan.check(gap.Begin(t.Context(), unfinishedScan.Ledger))
	unfinishedScan.Play(change)
	unfinishedScan.expect(march(1), "unread  4 00:00 to 8 23:59")
}

func TestLoggingOffInAnyOrder(t *testing.T) {
	call := func(day int, name, trail string) *cloudtrail.Record {
		return story.Console("dana").Call(march(day), "cloudtrail", name, `{"name":"`+trail+`"}`, "")
	}
	denied := call(1, "StopLogging", "main")
	denied.ErrorCode = "AccessDenied"
	calls := []*cloudtrail.Record{
		denied, call(2, "StopLogging", "main"), call(3, "StartLogging", "other"),
		call(4, "StartLogging", "arn:aws:cloudtrail:eu-west-1:111111111111:trail/main"),
		call(6, "DeleteTrail", "main"), call(7, "StartLogging", "successor"),
	}
	for range 2 {
		w := newWorld(t, storetest.SQLite(t))
		for _, c := range calls {
			w.Play(c)
		}
		w.expect(march(1), "logging_off eu-west-1 2 00:00 to 4 00:00", "logging_off eu-west-1 6 00:00 to 7 00:00")
		slices.Reverse(calls)
	}
}

func TestSelectorsThatDropWritesLeaveAGap(t *testing.T) {
	const arn = "arn:aws:cloudtrail:eu-west-1:111111111111:trail/"
	trail := func(name string, management bool) story.Instance {
		return story.Resource("aws_cloudtrail", name,
			fmt.Sprintf(`{"id":%[1]q,"arn":%[1]q,"name":%q,"event_selector":[{"include_management_events":%t}]}`, arn+name, name, management))
	}
	selectors := func(day int, name string, management bool) *cloudtrail.Record {
		return story.Console("dana").Call(march(day), "cloudtrail", "PutEventSelectors",
			fmt.Sprintf(`{"trailName":%q,"eventSelectors":[{"includeManagementEvents":%t}]}`, name, management), "")
	}
	w := newWorld(t, storetest.SQLite(t))
	w.Play(selectors(2, "data", false), selectors(3, "main", false))
	w.Save("network", march(1), trail("main", true), trail("data", false))
	w.expect(march(1), "logging_off eu-west-1 3 00:00 to 9 09:00")
	w.Play(selectors(4, "data", true), selectors(5, "main", true))
	w.expect(march(1), "logging_off eu-west-1 3 00:00 to 5 00:00")
}

func TestATrailStaysOffUntilAnothersFilesCome(t *testing.T) {
	w := newWorld(t, storetest.SQLite(t))
	w.Play(story.Console("dana").Call(march(7), "cloudtrail", "DeleteTrail", `{"name":"spare"}`, ""))
	w.expect(march(8), "logging_off eu-west-1 8 00:00 to 9 09:00")
	w.read(story.Region, "ec2", 7, 8)
	w.expect(march(1), "logging_off eu-west-1 7 00:00 to 7 23:59")
}
