package jobsfn_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func TestTheReportIsWrittenOnceAWeekAndLinkedOnlyIfItWas(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	var puts atomic.Int64
	counting := d.Cloud.Through(t, standin.On(func(call standin.Call, send standin.Send) standin.Reply {
		puts.Add(1)
		return send(call)
	}, "PutObject"))
	run := func(cloud *standin.Cloud, job string, week digest.Week, sinceDue time.Duration) error {
		d.Skip(week.Due(time.UTC).Add(sinceDue).Sub(d.Now()))
		_, err := lambdaenv.Start(d, cloud, jobsfn.New)(t.Context(), jobsfn.Event{Job: job})
		return err
	}
	lastDigest := func() string {
		messages := d.Slack.Messages()
		return messages[len(messages)-1].String()
	}
	d.Settings["DRIFTLEDGER_REPORT_BUCKET"] = d.Bucket
	week := digest.WeekOf(d.Now(), time.UTC)

	for _, step := range []struct {
		sinceDue time.Duration
		puts     int64
	}{{-7 * time.Hour, 0}, {-150 * time.Minute, 1}, {-90 * time.Minute, 1}} {
		must(t, run(counting, "report", week, step.sinceDue))
		if puts.Load() != step.puts {
			t.Fatalf("at %v, %d pages were written, want %d", step.sinceDue, puts.Load(), step.puts)
		}
	}
	object, err := awsclient.S3(d.Cloud.Config()).GetObject(t.Context(), &s3.GetObjectInput{Bucket: &d.Bucket, Key: new("reports/" + week.String() + ".html")})
	must(t, err)
	page, err := io.ReadAll(object.Body)
	must(t, err)
	must(t, object.Body.Close())
	if !strings.Contains(string(page), "</html>") {
		t.Errorf("the page is %q", page)
	}
	must(t, run(d.Cloud, "digest", week, time.Minute))
	if link := "https://console.aws.amazon.com/s3/object/" + d.Bucket + "?prefix=reports%2F" + week.String() + ".html&region=us-east-1"; !strings.Contains(lastDigest(), link) {
		t.Errorf("want %s in:\n%s", link, lastDigest())
	}

	week = week.Add(1)
	refusing := d.Cloud.Through(t, standin.On(func(standin.Call, standin.Send) standin.Reply { return standin.Reply{Status: http.StatusForbidden} }, "PutObject"))
	if run(refusing, "report", week, -time.Hour) == nil {
		t.Error("the job hid a refusal")
	}
	must(t, run(d.Cloud, "digest", week, time.Minute))
	if !strings.Contains(lastDigest(), week.String()) || strings.Contains(lastDigest(), "/s3/object/") {
		t.Errorf("want this week's digest, with no link:\n%s", lastDigest())
	}
	must(t, run(counting, "report", week, time.Hour))
	if puts.Load() != 2 {
		t.Errorf("%d pages were written in two weeks", puts.Load())
	}
}
