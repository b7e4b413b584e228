package table_test

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
)

func narrow(out *strings.Builder) *table.Table {
	screen := text.Open(out, func(string) string { return "" })
	screen.Width = 40
	return table.New(screen, "KIND", "OWNER", "ID")
}

func TestNothingIsCut(t *testing.T) {
	var out strings.Builder
	rows := narrow(&out)
	for _, row := range []table.Row{
		{Cells: []table.Cell{{Text: "drift"}, {Text: "支払い"}, {Text: "1"}}, Details: []table.Detail{
			{Text: "module.a_long_name.module.another.aws_iam_role.this (state x)"},
			{Lead: "- ", Text: "a reason that goes on for longer than one line"},
		}},
		{Cells: []table.Cell{{Text: "unmanaged"}, {}, {Text: "2\n"}}},
		{Cells: []table.Cell{{Text: "drift"}, {Text: "a-team-with-a-very-long-name"}, {Text: "3"}}},
	} {
		if err := rows.Add(row); err != nil {
			t.Fatal(err)
		}
	}
	const want = `KIND       OWNER   ID
drift      支払い  1
  module.a_long_name.module.another.aws_iam_role.this
    (state x)
  - a reason that goes on for longer
    than one line

unmanaged  -       2\n
drift      a-team-with-a-very-long-name
                   3
`
	if err := rows.Flush(); err != nil || out.String() != want {
		t.Errorf("error %v, table:\n%s\nwant:\n%s", err, &out, want)
	}
}

func TestRowsStream(t *testing.T) {
	var out strings.Builder
	rows := narrow(&out)
	for range 10_000 {
		if err := rows.Add(table.Row{Cells: []table.Cell{{Text: "drift"}, {Text: "payments"}, {Text: "1"}}}); err != nil {
			t.Fatal(err)
		}
	}
	if lines := strings.Count(out.String(), "\n"); lines < 5000 {
		t.Errorf("only %d of 10,000 rows were written before Flush", lines)
	}
}
