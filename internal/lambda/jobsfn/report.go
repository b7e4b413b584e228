package jobsfn

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"runtime/debug"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/aws/estate"
	"github.com/driftledger/driftledger/internal/app/reporting"
	"github.com/driftledger/driftledger/internal/app/snapshot"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/hcpenv"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view"
)

const reportBucket = "DRIFTLEDGER_REPORT_BUCKET"

// reportLead gives an hourly job three tries before the digest is due.
const reportLead = 3 * time.Hour

// reportKey names a week's page in the bucket, and the record of it in the ledger.
func reportKey(week digest.Week) string { return "reports/" + week.String() + ".html" }

// reportJob writes one page for each week that has ended. Like digestJob, it runs hourly.
func reportJob(rt *lambda.Runtime) job {
	return func(ctx, stop context.Context) error {
		bucket, err := rt.Setting(reportBucket)
		if err != nil {
			return err
		}
		service, err := rt.Service(stop)
		if err != nil {
			return err
		}
		now, zone := rt.Now(), service.Config.Zone()
		week := digest.LastComplete(now, zone)
		if now.Before(week.Due(zone).Add(-reportLead)) {
			return nil
		}
		key := reportKey(week)
		_, err = rt.Ledger.Outbox(outbox.Slack).Once(ctx, key, func(ctx context.Context) error {
			page, err := reporting.Page(stop, service, hcpenv.Loader(rt))
			if err != nil {
				return err
			}
			_, err = awsclient.S3(rt.AWS).PutObject(ctx, &s3.PutObjectInput{
				Bucket: &bucket, Key: &key, Body: bytes.NewReader(page), ContentType: new("text/html; charset=utf-8"),
			})
			if err != nil {
				return fmt.Errorf("write %s to bucket %s: %w", key, bucket, err)
			}
			return nil
		})
		return err
	}
}

// reportLink gives a week's page in the S3 console, where readers sign in as themselves. It is "" if
// the page has not been written, or the partition's console is not on the internet.
func reportLink(ctx context.Context, rt *lambda.Runtime, week digest.Week) (string, error) {
	host, key := view.ConsoleHost(rt.AWS.Region), reportKey(week)
	written, err := rt.Ledger.Outbox(outbox.Slack).SentAt(ctx, []string{key})
	if err != nil || len(written) == 0 || host == "" {
		return "", err
	}
	bucket, err := rt.Setting(reportBucket)
	if err != nil {
		return "", err
	}
	link := url.URL{Scheme: "https", Host: host, Path: "/s3/object/" + bucket, RawQuery: url.Values{"region": {rt.AWS.Region}, "prefix": {key}}.Encode()}
	return link.String(), nil
}

// coverageJob lists the live estate, and stores the day's snapshot. A second run replaces it.
func coverageJob(rt *lambda.Runtime) job {
	return func(ctx, stop context.Context) error {
		source, err := rt.Setting("DRIFTLEDGER_INVENTORY")
		if err != nil {
			return err
		}
		service, err := rt.Service(stop)
		if err != nil {
			return err
		}
		listed, err := estate.List(stop, rt.AWS, source)
		if err != nil {
			return err
		}
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(coverage.MemoryLimit(listed.Len())))
		result, err := snapshot.Take(ctx, service, listed)
		if err != nil {
			return err
		}
		rt.Log.InfoContext(ctx, "measured coverage", "managed", result.Total.Managed, "unmanaged", result.Total.Unmanaged, "partial", result.Partial)
		if result.Partial != "" {
			rt.Log.WarnContext(ctx, "the inventory is partial, so no snapshot is stored", "reason", result.Partial)
		}
		return nil
	}
}
