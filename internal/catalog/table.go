package catalog

import (
	_ "embed"
	"sort"
	"strings"
)

// The generated tables. See tools/catalog.
var (
	//go:embed data/calls.tsv
	calls table // prefix:Name, flags, kinds, callers
	//go:embed data/kinds.tsv
	kinds table // prefix, kind, ARN namespace, regional, template
	//go:embed data/sources.tsv
	sources table // event source, prefix
	//go:embed data/types.tsv
	types table // type, prefix, keys, whose ARN, regional, import key
	//go:embed data/arguments.tsv
	arguments table // type, then one field for each argument
	//go:embed data/names.tsv
	names table // type, call, input=argument of each, the arguments that it overwrites
	//go:embed data/date.txt
	date string
)

// Date is the day on which the catalog's facts about AWS were collected, as 2006-01-02.
func Date() string { return strings.TrimSpace(date) }

// table is tab-separated text, sorted without regard to case. It is searched where it lies, so
// that a process pays only for the rows it uses.
type table string

// row is the fields of one line.
type row []string

func (r row) field(i int) string {
	if i < len(r) {
		return r[i]
	}
	return ""
}

// find returns the rows whose first field is key, in any case.
func (t table) find(key string) []row {
	text, key := string(t), strings.ToLower(key)
	start := sort.Search(len(text), func(i int) bool {
		line := text[strings.LastIndexByte(text[:i], '\n')+1:]
		return strings.ToLower(line[:strings.IndexAny(line, "\t\n")]) >= key
	})
	var rows []row
	for line := range strings.Lines(text[start:]) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if !strings.EqualFold(fields[0], key) {
			break
		}
		rows = append(rows, fields)
	}
	return rows
}

// list splits a comma-separated field.
func list(field string) []string {
	return strings.FieldsFunc(field, func(r rune) bool { return r == ',' })
}
