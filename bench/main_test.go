package main

import (
	"context"
	"io"
	"strings"
	"testing"
)

func TestTheCountedRowsAreMetAtASmallSize(t *testing.T) {
	var table strings.Builder
	if err := run(t.Context(), []string{"-scale", "0.001", "query", "hot"}, &table, io.Discard); err != nil {
		t.Fatalf("%v\n%s", err, &table)
	}
	if got := strings.Count(table.String(), "yes\n"); got != 7 {
		t.Errorf("%d rows are met, want 7:\n%s", got, &table)
	}
}

func TestAnUnknownBenchmarkIsRefused(t *testing.T) {
	if err := run(t.Context(), []string{"scna"}, io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), `"scna"`) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAFigurePastItsBoundFailsTheRun(t *testing.T) {
	all := benchmarks
	t.Cleanup(func() { benchmarks = all })
	for name, c := range map[string]struct {
		figure row
		fails  bool
	}{
		"within its bound":    {row{must: atMost(2, 2, "%.0f")}, false},
		"past its aim alone":  {row{must: atMost(2, 2, "%.0f"), aim: atMost(2, 1, "%.0f")}, false},
		"only for comparison": {row{}, false},
		"past its bound":      {row{must: atMost(3, 2, "%.0f")}, true},
	} {
		benchmarks = []benchmark{{run: func(context.Context, *bench) ([]row, error) { return []row{c.figure}, nil }}}
		var table strings.Builder
		err := run(t.Context(), nil, &table, io.Discard)
		if (err != nil) != c.fails || strings.Contains(table.String(), "MISSED") != c.fails {
			t.Errorf("a figure %s: got %v, with\n%s", name, err, &table)
		}
	}
}
