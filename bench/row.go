package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// A row is one figure, beside its baseline and its targets.
type row struct {
	work, baseline, measured string
	must, aim                target // a row with neither is only for comparison
}

// A target is a bound in words, and whether the figure is within it.
type target struct {
	text string
	met  bool
}

// atMost bounds a figure. format spells the bound, as in "%.1f×".
func atMost(figure, bound float64, format string) target {
	return target{"≤ " + fmt.Sprintf(format, bound), figure <= bound}
}

// missed is false of a row that has nothing to reach.
func (r row) missed() bool { return r.must != target{} && !r.must.met }

func (r row) verdict() string {
	switch {
	case r.missed():
		return "MISSED"
	case r.must == target{}:
		return ""
	case r.aim.met:
		return "yes, and the aim"
	}
	return "yes"
}

func printRows(w io.Writer, rows []row, scale float64) error {
	var text strings.Builder
	text.WriteString("\nWORK\tBASELINE\tMEASURED\tMUST REACH\tAIM\tMET\n")
	for _, r := range rows {
		text.WriteString(strings.Join([]string{r.work, r.baseline, r.measured, r.must.text, r.aim.text, r.verdict()}, "\t") + "\n")
	}
	if scale != 1 {
		fmt.Fprintf(&text, "\nSizes are %g times those that the targets are meant for.\n", scale)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}
