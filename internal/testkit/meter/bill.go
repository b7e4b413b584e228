package meter

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// List prices in us-east-1, in dollars, with no free tier. docs/performance.md gives their sources.
const (
	perWriteUnit     = 0.625e-6
	perReadUnit      = 0.125e-6
	perGBMonth       = 0.25
	perGBBackedUp    = 0.20 // point-in-time recovery, a month
	perEvent         = 1e-6
	perSQSRequest    = 0.40e-6
	perInvocation    = 0.20e-6
	perGBSecond      = 0.0000133334
	perGBLogged      = 0.50
	perS3Read        = 0.40e-6
	perS3ListOrWrite = 5e-6
	perKMSRequest    = 15e-6
	perSecretRead    = 5e-6
	gigabyte         = 1 << 30
)

// A stand-in's speed says nothing of AWS's, and a test must not depend on either. So a bill reckons
// a function's time from its calls, most of which overlap. Function.Measured is the check on that.
const (
	timePerCall      = 2 * time.Millisecond
	timePerRound     = 5 * time.Millisecond
	timePerSlackCall = 300 * time.Millisecond
	// logPerInvocation is Lambda's own START, END and REPORT lines.
	logPerInvocation = 300
)

// Reckoned is the time that a bill charges the function for.
func (f Function) Reckoned() time.Duration {
	return time.Duration(f.Calls)*timePerCall + time.Duration(f.SlackCalls)*timePerSlackCall
}

// Measured is how long the function ran, with AWS's and Slack's supposed delays for the stand-ins'.
func (f Function) Measured(ran time.Duration) time.Duration {
	return ran - f.Waited + time.Duration(f.Rounds)*timePerRound + time.Duration(f.SlackCalls)*timePerSlackCall
}

// A Line is one thing that AWS charges for.
type Line struct {
	What     string
	Quantity float64
	Price    float64 // of one
}

// A Bill is the price of some usage.
type Bill []Line

// Bill prices the usage. memoryMB gives each function's size.
func (u Usage) Bill(memoryMB map[string]int) Bill {
	var invocations, gbSeconds float64
	for name, f := range u.Functions {
		invocations += float64(f.Invocations)
		gbSeconds += f.Reckoned().Seconds() * float64(memoryMB[name]) / 1024
	}
	return Bill{
		{"DynamoDB write units", sum(u.Writes), perWriteUnit},
		{"DynamoDB read units", sum(u.Reads), perReadUnit},
		{"Bytes stored for a month", float64(u.TableBytes + u.IndexBytes), perGBMonth / gigabyte},
		{"Bytes backed up for a month", float64(u.TableBytes), perGBBackedUp / gigabyte},
		{"EventBridge events", float64(u.Events), perEvent},
		{"SQS requests", float64(u.Messages + 2*u.Batches), perSQSRequest}, // a batch is received, then deleted
		{"Lambda invocations", invocations, perInvocation},
		{"Lambda GB-seconds", gbSeconds, perGBSecond},
		{"Bytes logged", float64(u.LogBytes) + invocations*logPerInvocation, perGBLogged / gigabyte},
		{"S3 reads", u.Requests[S3Read], perS3Read},
		{"S3 listings and writes", u.Requests[S3ListOrWrite], perS3ListOrWrite},
		{"KMS requests", u.Requests[KMS], perKMSRequest},
		{"Secrets read", u.Requests[Secret], perSecretRead},
	}
}

// Dollars is the total.
func (b Bill) Dollars() (dollars float64) {
	for _, line := range b {
		dollars += line.Quantity * line.Price
	}
	return dollars
}

// Rate gives how many of n things a second one instance of the function gets through, if only its rounds of calls take time.
func (f Function) Rate(n int) float64 {
	return float64(n) / (time.Duration(f.Rounds) * timePerRound).Seconds()
}

// Profile sets out, for each of n changes, the units and bytes of each kind of item and each index.
func (u Usage) Profile(n int) string {
	columns, kinds := []map[string]float64{ByKind(u.Writes), ByKind(u.Reads), ByKind(u.Stored)}, map[string]float64{}
	for _, column := range columns {
		maps.Copy(kinds, column)
	}
	rows := "\twrite units\tread units\tbytes\t\n"
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		if writes, reads, bytes := columns[0][kind], columns[1][kind], columns[2][kind]; writes != 0 || reads != 0 || bytes != 0 {
			rows += fmt.Sprintf("%s\t%.2f\t%.2f\t%.0f\t\n", kind, writes/float64(n), reads/float64(n), bytes/float64(n))
		}
	}
	return aligned(rows)
}

func aligned(rows string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = io.WriteString(table, rows) // a Builder cannot fail
	_ = table.Flush()
	return text.String()
}

// PerMillion gives the price, in dollars, of a million of what the bill covers n of.
func (b Bill) PerMillion(n int) float64 { return b.Dollars() * 1e6 / float64(n) }

// Table sets out a bill for n changes.
func (b Bill) Table(n int) string {
	rows := "\teach change\t$ a million\t\n"
	for _, line := range b {
		rows += fmt.Sprintf("%s\t%.3f\t%.2f\t\n", line.What, line.Quantity/float64(n), Bill{line}.PerMillion(n))
	}
	return aligned(fmt.Sprintf("%sTotal\t\t%.2f\t\n", rows, b.PerMillion(n)))
}
