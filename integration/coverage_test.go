//go:build integration

package integration

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func (h *hub) coverageReachesTheReportAndTheDigest(t *testing.T) {
	const byHand = "made-by-hand"
	w := h.newWorld(t, estateWithADigestDue(t))
	w.indexStates()
	ctx, client := t.Context(), awsclient.S3(h.cloud.Config())
	_, err := client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new(byHand)})
	check(t, err)
	_, err = client.PutBucketTagging(ctx, &s3.PutBucketTaggingInput{
		Bucket: new(byHand), Tagging: &types.Tagging{TagSet: []types.Tag{{Key: new("team"), Value: new("payments")}}},
	})
	check(t, err)

	w.runJob("coverage")
	book := ledger.New(storetest.Open(t, h.cloud, self.Name), time.Now)
	snapshots, err := coverage.Snapshots(ctx, book, time.Now().Add(-time.Hour))
	check(t, err)
	if len(snapshots) != 1 || !slices.ContainsFunc(snapshots[0].Backlog, func(it coverage.Item) bool { return it.ARN == "arn:aws:s3:::"+byHand }) {
		t.Fatalf("want one snapshot, in which %s is unmanaged: %+v", byHand, snapshots)
	}

	w.runJob("report")
	w.runJob("report")
	listed, err := client.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: new(self.Bucket()), Prefix: new("reports/")})
	check(t, err)
	if len(listed.Versions) != 1 {
		t.Fatalf("%d reports were written, want 1", len(listed.Versions))
	}
	object, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: new(self.Bucket()), Key: listed.Versions[0].Key})
	check(t, err)
	page, err := io.ReadAll(object.Body)
	check(t, err)
	if check(t, object.Body.Close()); !strings.Contains(string(page), byHand) {
		t.Errorf("the report does not name %s", byHand)
	}

	// The digest is of last week, so it needs a measurement from then.
	snapshots[0].Time = snapshots[0].Time.AddDate(0, 0, -7)
	check(t, coverage.Save(ctx, book, snapshots[0]))
	w.postedOnce("digest", "#drift-weekly", "/s3/object/"+self.Bucket())
	w.wantReply("digest", "Effective coverage")
}
