package scan_test

import (
	"context"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAScanCommitsWhileItWaitsForInput(t *testing.T) {
	const write = `{"eventID":"w%d","eventTime":"2026-03-04T10:00:00Z","eventSource":"logs.amazonaws.com","eventName":"CreateLogGroup",
		"awsRegion":"eu-west-1","recipientAccountId":"111111111111","requestParameters":{"logGroupName":"group-%[1]d"}}`
	stage := story.New(t, storetest.SQLite(t))
	stdin, pipe := io.Pipe()
	scanner := scan.Scanner{Files: blob.Finder{Stdin: stdin}, Progress: func(string, int64, scan.Unit) (func(int64), func()) { return func(int64) {}, func() {} }}
	ended := make(chan error)
	go func() {
		service := app.Service{Ledger: stage.Ledger, Config: stage.Config, Now: stage.Now}
		_, err := scanner.Scan(t.Context(), service, scan.Inputs{Files: []blob.File{{Name: blob.Stdin}}})
		ended <- err
	}()
	for n := range 2000 { // more than a batch, and than the reader holds back
		if _, err := fmt.Fprintf(pipe, write, n); err != nil {
			t.Fatal(err)
		}
	}

	// The store is the scan's alone during a transaction, so a change can be seen only after one.
	patience, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	for seen := false; !seen; time.Sleep(10 * time.Millisecond) {
		for _, err := range stage.Ledger.Changes(patience, ledger.Filter{}) {
			if err != nil {
				t.Fatalf("no change was committed while the input stayed open: %v", err)
			}
			seen = true
		}
	}
	if err := pipe.Close(); err != nil {
		t.Fatal(err)
	}
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	if stored := len(stage.Changes(ledger.Filter{})); stored != 2000 {
		t.Errorf("%d changes were stored, want 2000", stored)
	}
}
