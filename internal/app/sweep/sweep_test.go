package sweep_test

import (
	"context"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/driftledger/driftledger/internal/adapter/aws/trail"
	"github.com/driftledger/driftledger/internal/adapter/aws/trailqueue"
	"github.com/driftledger/driftledger/internal/app/sweep"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

const day = 24 * time.Hour

var midnight = time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)

// bucket is a trail whose files have the delivery times that a test gives them. Times count from midnight.
type bucket struct {
	t       *testing.T
	sweeper sweep.Sweeper
	onSend  func()

	mu     sync.Mutex
	files  map[string]time.Time
	queued map[string]int
}

func newBucket(t *testing.T) *bucket {
	t.Helper()
	b := &bucket{t: t, files: map[string]time.Time{}, queued: map[string]int{}, onSend: func() {}}
	server := httptest.NewServer(http.HandlerFunc(b.list))
	t.Cleanup(server.Close)
	layout, err := trail.NewLayout(s3.New(s3.Options{Region: "us-east-1", BaseEndpoint: &server.URL, UsePathStyle: true}), "s3://trail")
	if err != nil {
		t.Fatal(err)
	}
	b.sweeper = sweep.Sweeper{Trail: layout, Ledger: ledger.New(storetest.SQLite(t), time.Now), Send: b.send}
	return b
}

func (b *bucket) list(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	type entry struct{ Key, Prefix, LastModified string }
	var page struct {
		XMLName                  xml.Name `xml:"ListBucketResult"`
		Contents, CommonPrefixes []entry
	}
	prefix := r.FormValue("prefix")
	for _, key := range slices.Sorted(maps.Keys(b.files)) {
		rest, ok := strings.CutPrefix(key, prefix)
		child, _, _ := strings.Cut(rest, "/")
		switch {
		case !ok:
		case r.FormValue("delimiter") == "":
			page.Contents = append(page.Contents, entry{Key: key, LastModified: b.files[key].Format(time.RFC3339)})
		default:
			page.CommonPrefixes = slices.Compact(append(page.CommonPrefixes, entry{Prefix: prefix + child + "/"}))
		}
	}
	body, err := xml.Marshal(page)
	if err != nil {
		b.t.Error(err)
	}
	_, _ = w.Write(body) // a sweep that is stopped hangs up
}

func (b *bucket) send(_ context.Context, messages ...trailqueue.Message) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, message := range messages {
		b.queued[message.File]++
	}
	b.onSend()
	return nil
}

// deliver puts a file in an account's folder for one time's day, at another time, and gives its location.
func (b *bucket) deliver(account int, dated, at time.Duration) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	key := fmt.Sprintf("AWSLogs/%012d/CloudTrail/eu-west-1/%s/%d.json.gz", account, midnight.Add(dated).Format("2006/01/02"), len(b.files))
	b.files[key] = midnight.Add(at)
	return "s3://trail/" + key
}

func (b *bucket) sweep(stop context.Context, at time.Duration) sweep.Result {
	b.t.Helper()
	b.sweeper.Now = func() time.Time { return midnight.Add(at) }
	result, err := b.sweeper.Run(b.t.Context(), stop)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

func TestTheLastTenMinutesWaitForTheNextSweep(t *testing.T) {
	b := newBucket(t)
	b.deliver(1, -day, -day)
	b.sweep(t.Context(), 0)
	settled, recent := b.deliver(1, 0, 50*time.Minute-time.Second), b.deliver(1, 0, 50*time.Minute)
	b.sweep(t.Context(), time.Hour)
	if !maps.Equal(b.queued, map[string]int{settled: 1}) {
		t.Errorf("at first queued %v", b.queued)
	}
	b.sweep(t.Context(), 75*time.Minute)
	if !maps.Equal(b.queued, map[string]int{settled: 1, recent: 1}) {
		t.Errorf("then queued %v", b.queued)
	}
}

func TestAFileIsFoundTwelveHoursAfterItsDay(t *testing.T) {
	b := newBucket(t)
	b.deliver(1, -day, -day)
	b.sweep(t.Context(), 0)
	const late = 12*time.Hour - time.Second
	b.sweep(t.Context(), late+10*time.Minute)
	file := b.deliver(1, -day, late)
	b.sweep(t.Context(), 13*time.Hour)
	if !maps.Equal(b.queued, map[string]int{file: 1}) {
		t.Errorf("queued %v", b.queued)
	}
}

func TestSilencesOfSixHoursAreKeptHoweverOftenItSweeps(t *testing.T) {
	for _, every := range []time.Duration{time.Hour, 5 * day} {
		t.Run(every.String(), func(t *testing.T) {
			b := newBucket(t)
			for _, at := range []time.Duration{-11 * time.Hour, time.Hour, 7*time.Hour - time.Second, 7 * time.Hour, 13 * time.Hour, 3 * day} {
				b.deliver(1, at, at)
			}
			for at := time.Duration(0); at < 5*day; at += every {
				b.sweep(t.Context(), at)
			}
			for range 5 { // each catches up by a day at most
				b.sweep(t.Context(), 5*day)
			}
			marks, err := gap.SweepMarks(t.Context(), b.sweeper.Ledger.Store)
			if err != nil || len(marks) != 1 {
				t.Fatalf("got %v, %v", marks, err)
			}
			want := []gap.TrailGap{
				{From: midnight.Add(7 * time.Hour), To: midnight.Add(13 * time.Hour)},
				{From: midnight.Add(13 * time.Hour), To: midnight.Add(3 * day)},
			}
			if !slices.Equal(marks[0].Gaps, want) || !marks[0].NewestFile.Equal(want[1].To) || len(b.queued) != 5 {
				t.Errorf("got %+v, and queued %v", marks[0], b.queued)
			}
		})
	}
}

func TestSweepsThatRunOutOfTimeQueueEveryFileOnce(t *testing.T) {
	const accounts = 100
	b, want := newBucket(t), map[string]int{}
	for account := range accounts {
		want[b.deliver(account, 0, time.Minute)] = 1
	}
	b.sweep(t.Context(), 0)
	for run := 1; len(b.queued) < accounts; run++ {
		stop, cancel := context.WithCancel(t.Context())
		b.onSend = cancel
		at := time.Duration(run) * time.Hour
		result := b.sweep(stop, at)
		cancel()
		if result.Files == 0 || result.Left == 0 || run == 1 && result.Lag != at {
			t.Fatalf("sweep %d: got %+v", run, result)
		}
	}
	if !maps.Equal(b.queued, want) {
		t.Errorf("queued %v", b.queued)
	}
}

func TestAFolderThatTheFirstSweepLeftLosesNoFile(t *testing.T) {
	const accounts = 100
	b := newBucket(t)
	for account := range accounts {
		b.deliver(account, 0, time.Minute)
	}
	stop, cancel := context.WithCancel(t.Context())
	defer cancel()
	b.onSend = cancel
	first := b.sweep(stop, 0)
	if second := b.sweep(t.Context(), time.Hour); first.Left == 0 || second.Files != accounts {
		t.Errorf("got %+v, then %+v", first, second)
	}
}
