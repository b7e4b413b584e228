package memo

import (
	"strconv"
	"strings"
	"testing"
)

func TestAnAnswerIsComputedOnce(t *testing.T) {
	var table Table[int]
	computed := 0
	for range 3 {
		if got := table.Get("four", func(name string) int { computed++; return len(name) }); got != 4 {
			t.Errorf("got %d, want 4", got)
		}
	}
	if computed != 1 {
		t.Errorf("computed %d times", computed)
	}
}

func TestPairsThatJoinAlikeStayApart(t *testing.T) {
	var table Table[string]
	for _, pair := range [][2]string{{"ab", "c"}, {"a", "bc"}, {"", "abc"}, {"abc", ""}, {"ab", "c"}} {
		if got := table.GetPair(pair[0], pair[1], func(first, _ string) string { return first }); got != pair[0] {
			t.Errorf("%q gives %q", pair, got)
		}
	}
}

func TestAFloodOfNamesIsBounded(t *testing.T) {
	var table Table[string]
	table.Get(strings.Repeat("x", maxName+1), strings.ToUpper)
	if len(table.values) > 0 {
		t.Error("a long name was kept")
	}
	for i := range 3 * maxEntries {
		table.Get(strconv.Itoa(i), strings.ToUpper)
	}
	table.Get("late", strings.ToUpper)
	if n := len(table.values); n > maxEntries || table.values["late"] != "LATE" {
		t.Errorf("the table has %d names, and %q for the last", n, table.values["late"])
	}
}
