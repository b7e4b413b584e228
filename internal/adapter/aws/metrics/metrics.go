// Package metrics publishes CloudWatch metrics as log lines in the embedded metric format, which
// takes no call and no permission beyond the log's.
package metrics

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"
)

// Namespace holds every metric.
const Namespace = "driftledger"

// maxValues is how many values of one metric CloudWatch takes from a line.
const maxValues = 100

// Name is a metric's name. One that ends in Seconds has that unit, and the rest are counts.
type Name string

// The metrics. docs/operating.md says what each means.
const (
	AlertLagSeconds          Name = "AlertLagSeconds"
	BrokenRecords            Name = "BrokenRecords"
	Changes                  Name = "Changes"
	UnresolvedChanges        Name = "UnresolvedChanges"
	UnsentAlerts             Name = "UnsentAlerts"
	OldestUnsentAlertSeconds Name = "OldestUnsentAlertSeconds"
	DroppedEvents            Name = "DroppedEvents"
	SweepLagSeconds          Name = "SweepLagSeconds"
	ConfigurationErrors      Name = "ConfigurationErrors"
)

func (n Name) unit() string {
	if strings.HasSuffix(string(n), "Seconds") {
		return "Seconds"
	}
	return "Count"
}

// Publisher publishes one deployment's metrics. Log must write JSON, outside any group.
type Publisher struct {
	Log        *slog.Logger
	Deployment string
	Now        func() time.Time
}

// Put publishes samples of a metric.
func (p Publisher) Put(ctx context.Context, name Name, values ...float64) {
	p.put(ctx, name, values, [][]string{{"Deployment"}})
}

// PutByOrigin publishes a sample both for one origin and towards the deployment's total.
func (p Publisher) PutByOrigin(ctx context.Context, name Name, origin string, value float64) {
	p.put(ctx, name, []float64{value}, [][]string{{"Deployment"}, {"Deployment", "Origin"}}, slog.String("Origin", origin)) //nolint:sloglint // a dimension's name
}

type metadata struct {
	Timestamp         int64
	CloudWatchMetrics []directive
}

type directive struct {
	Namespace  string
	Dimensions [][]string
	Metrics    []definition
}

type definition struct {
	Name Name
	Unit string
}

func (p Publisher) put(ctx context.Context, name Name, values []float64, dimensions [][]string, more ...slog.Attr) {
	about := metadata{p.Now().UnixMilli(), []directive{{Namespace, dimensions, []definition{{name, name.unit()}}}}}
	for some := range slices.Chunk(values, maxValues) {
		line := []slog.Attr{slog.Any("_aws", about), slog.String("Deployment", p.Deployment), slog.Any(string(name), some)} //nolint:sloglint // CloudWatch's names
		p.Log.LogAttrs(ctx, slog.LevelInfo, "metric", append(line, more...)...)
	}
}
