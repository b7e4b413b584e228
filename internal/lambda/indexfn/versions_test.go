package indexfn_test

import (
	"context"
	"fmt"
	"iter"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/lambda/indexfn"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAnOldVersionNeverReplacesANewerOne(t *testing.T) {
	d := drifted(t)
	_, err := awsclient.S3(d.Cloud.Config()).PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket: &d.Bucket, VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	if err != nil {
		t.Fatal(err)
	}
	const key = "states/app.tfstate"
	old := d.Put(key, []byte(story.StateFile(1, groups(1)...)))
	newer := d.Put(key, []byte(story.StateFile(2, groups(2)...)))
	failed := d.Deliver(lambdaenv.Start(d, d.Cloud, indexfn.New), fmt.Sprintf(notification, d.Bucket, key, newer), fmt.Sprintf(notification, d.Bucket, key, old))
	latest, _, err := ledger.New(storetest.Open(t, d.Cloud, d.Table), time.Now).LatestVersion(t.Context(), "app")
	if err != nil || len(failed) > 0 || latest.Serial != 2 || latest.Instances != 2 {
		t.Errorf("got %+v, %v, and %v failed", latest, err, failed)
	}
}

func groups(n int) []story.Instance {
	all := make([]story.Instance, n)
	for i := range all {
		all[i] = story.Group(fmt.Sprint("g", i), fmt.Sprintf("sg-%017x", i))
	}
	return all
}

// counting counts the items that are put and the queries that are made.
type counting struct {
	store.Store
	items, queries *atomic.Int64
}

func (c counting) Batch(ctx context.Context, work func(store.Store) error) error {
	return c.Store.Batch(ctx, func(s store.Store) error { return work(counting{s, c.items, c.queries}) })
}

func (c counting) Put(ctx context.Context, writes ...store.Write) ([]store.Key, error) {
	c.items.Add(int64(len(writes)))
	return c.Store.Put(ctx, writes...)
}

func (c counting) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	c.queries.Add(1)
	return c.Store.Query(ctx, q)
}

func counted(t testing.TB) (*story.Stage, counting) {
	store := counting{storetest.SQLite(t), new(atomic.Int64), new(atomic.Int64)}
	return story.New(t, store), store
}

func TestALaterVersionWritesOnlyWhatDiffers(t *testing.T) {
	stage, store := counted(t)
	stage.Save("network", story.At(0), groups(500)...)
	first := store.items.Swap(0)
	stage.Save("network", story.At(60), groups(501)...)
	later := store.items.Load()
	t.Logf("%d items, then %d", first, later)
	if first < 1000 || later == 0 || later > 6 {
		t.Error("one more resource should take a few writes")
	}
}

func BenchmarkIndex50000Resources(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		stage, store := counted(b)
		version := stage.Version("network", story.At(0), groups(50_000)...)
		b.StartTimer()
		if _, err := stage.Index(b.Context(), version); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(store.items.Load()), "items-put")
		b.ReportMetric(float64(store.queries.Load()), "queries")
	}
}
