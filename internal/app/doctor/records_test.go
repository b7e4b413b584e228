package doctor_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/app/doctor"
	"github.com/driftledger/driftledger/internal/app/statepoll"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// estate is a healthy deployment's past, for a case to spoil. It is its own StateLoader.
type estate struct {
	accounts []string
	mark     gap.SweepMark
	poll     statepoll.Poll
	drops    gap.Drops
	state    tenure.Version
	stateErr error
	unsent   bool
}

func (e *estate) Find(context.Context, *config.Config, []string) ([]tenure.Source, error) {
	return []tenure.Source{e.state.Source}, nil
}

func (e *estate) Load(context.Context, tenure.Source, string) (tenure.Version, error) {
	return e.state, e.stateErr
}

func TestWhatTheLedgerShows(t *testing.T) {
	now := story.At(300)
	for _, c := range []struct {
		status doctor.Status
		detail string
		spoil  func(*estate)
	}{
		{doctor.OK, "found no dropped event", func(*estate) {}},
		{doctor.Fault, "ap-south-1 seems to have no forwarder", func(e *estate) { e.drops.Count = 9 }},
		{doctor.Warning, "found 1 call", func(e *estate) { e.drops.Count = 1 }},
		{doctor.Fault, "222222222222 has gone quiet", func(e *estate) { e.accounts = []string{"222222222222"} }},
		{doctor.Fault, "111111111111 has gone quiet", func(e *estate) { e.mark.NewestFile = now.AddDate(0, 0, -2) }},
		{doctor.Fault, "is 5 hours behind", func(e *estate) { e.mark.Watermark = story.At(0) }},
		{doctor.Fault, "No state was polled", func(e *estate) { e.poll.Time = story.At(0) }},
		{doctor.Fault, "unreadable: access denied", func(e *estate) { e.poll.Error = "access denied" }},
		{doctor.Fault, "is stale", func(e *estate) { e.state.Serial, e.state.Time = 999, story.At(100) }},
		{doctor.Warning, "not indexed yet", func(e *estate) { e.state.Serial, e.state.Time = 999, now }},
		{doctor.Fault, "never indexed", func(e *estate) { e.state.Name = "other" }},
		{doctor.Unchecked, "Could not check state", func(e *estate) { e.stateErr = errors.New("access denied") }},
		{doctor.Fault, "1 alert unsent", func(e *estate) { e.unsent = true }},
	} {
		t.Run(c.detail, func(t *testing.T) {
			stage := story.New(t, storetest.SQLite(t))
			e := &estate{
				mark:  gap.SweepMark{Account: story.Account, Region: story.Region, Folder: "trail/", Watermark: now, NewestFile: now},
				poll:  statepoll.Poll{State: "network", Time: now},
				drops: gap.Drops{SourceDay: gap.SourceDay{Account: story.Account, Region: "ap-south-1", Day: now.Format(time.DateOnly)}},
				state: stage.Version("network", story.At(0), story.Group("web", "sg-0123456789abcdef0")),
			}
			_, err := stage.Index(t.Context(), e.state)
			c.spoil(e)
			changed := story.At(299)
			if e.unsent {
				changed = story.At(10)
			}
			stage.Play(story.Console("dana").OpenPort(changed, "sg-0123456789abcdef0", 22))
			l := stage.Ledger
			if err := errors.Join(err, gap.AdvanceSweep(t.Context(), l.Store, e.mark), statepoll.Polls(l.Store).Put(t.Context(), e.poll.State, e.poll),
				gap.NoteDrops(t.Context(), l.Store, gap.SweptPart{File: "file", SourceDay: e.drops.SourceDay}, e.drops.Count)); err != nil {
				t.Fatal(err)
			}
			r := doctor.Records{Ledger: l, Hub: hub, Manifest: deployment.Manifest{Trail: "s3://trail/", Accounts: e.accounts}, Config: stage.Config, Now: now}
			expect(t, doctor.Run(t.Context(), time.Minute, []doctor.Check{r.Coverage(), r.Sweep(), r.States(e), r.Polling(), r.Alerts()}), c.status, c.detail)
		})
	}
}

func TestAlertsUnsentToAnySink(t *testing.T) {
	stage := story.New(t, storetest.SQLite(t))
	stage.Ledger.Sinks = []outbox.Sink{"pager"}
	stage.Play(story.Console("dana").OpenPort(story.At(10), "sg-0123456789abcdef0", 22))
	stage.Ledger.Sinks = []outbox.Sink{outbox.Slack, "pager"}

	r := doctor.Records{Ledger: stage.Ledger, Hub: hub, Now: story.At(300)}
	expect(t, doctor.Run(t.Context(), time.Minute, []doctor.Check{r.Alerts()}), doctor.Fault, "1 alert unsent to pager")
}

func TestHandoversThatAreUnsent(t *testing.T) {
	stage := story.New(t, storetest.SQLite(t))
	queued := outbox.Slack.EnqueueHandover(outbox.Handover{Time: story.At(10), Finding: "f-940bc8372ecdff69", To: "payments"}, 1)
	if _, err := stage.Ledger.Store.Put(t.Context(), queued); err != nil {
		t.Fatal(err)
	}
	r := doctor.Records{Ledger: stage.Ledger, Hub: hub, Now: story.At(20)}
	expect(t, doctor.Run(t.Context(), time.Minute, []doctor.Check{r.Alerts()}), doctor.OK, "No alert is overdue")
	r.Now = story.At(300)
	expect(t, doctor.Run(t.Context(), time.Minute, []doctor.Check{r.Alerts()}), doctor.Fault, "1 alert unsent to slack")
}

func TestGaps(t *testing.T) {
	stage := story.New(t, storetest.SQLite(t))
	r := doctor.Records{Ledger: stage.Ledger, Hub: hub, Manifest: deployment.Manifest{Accounts: []string{story.Account}}, Now: stage.Clock}
	want := func(status doctor.Status, detail string) {
		t.Helper()
		expect(t, doctor.Run(t.Context(), time.Minute, []doctor.Check{r.Gaps()}), status, detail)
	}
	watch := func(days ...string) {
		for _, day := range days {
			w := gap.Watch{SourceDay: gap.SourceDay{Account: story.Account, Region: story.Region, Day: "2026-03-" + day}, InUse: true}
			if err := errors.Join(gap.Begin(t.Context(), stage.Ledger), gap.Note(t.Context(), stage.Ledger, w)); err != nil {
				t.Fatal(err)
			}
		}
	}
	watch("06", "08")
	want(doctor.Warning, "No records of 111111111111 in eu-west-1 were read on 2026-03-07.")
	watch("07")
	want(doctor.OK, "No gap")
	const lastWatched = 6 * 24 * 60 // records of a later day would show that something else logs the account
	stage.Play(story.Console("dana").Call(story.At(lastWatched+10), "cloudtrail", "StopLogging", `{"name":"main"}`, ""))
	want(doctor.Fault, "has not been started since")
	stage.Play(story.Console("dana").Call(story.At(lastWatched+20), "cloudtrail", "StartLogging", `{"name":"main"}`, ""))
	want(doctor.Warning, "from 2026-03-08 09:10 to 2026-03-08 09:20 UTC")
}

func TestATrailThatCannotBeReadYet(t *testing.T) {
	stage := story.New(t, storetest.SQLite(t))
	if err := gap.NoteSweepWait(t.Context(), stage.Ledger.Store, gap.SweepWait{Since: story.At(0), Reason: "AccessDenied"}); err != nil {
		t.Fatal(err)
	}
	for minutes, status := range map[float64]doctor.Status{20: doctor.Warning, 90: doctor.Fault} {
		r := doctor.Records{Ledger: stage.Ledger, Hub: hub, Manifest: deployment.Manifest{Trail: "s3://trail/"}, Now: story.At(minutes)}
		expect(t, doctor.Run(t.Context(), time.Minute, []doctor.Check{r.Sweep()}), status, "AccessDenied")
	}
}
