package cloudtrail

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const identityColumn column = "userIdentity"

// wholeColumns hold a record as JSON: in CloudTrail Lake, in event history, and in CloudWatch Logs.
var wholeColumns = []column{"eventJson", "CloudTrailEvent", "@message"}

// wholeLayout reads one column, and leaves out any that the query picked beside it.
func wholeLayout(c column) layout {
	return layout{needed: []column{c}, take: func(r row, line int, j *job) error {
		if !strings.HasPrefix(r(c), "{") {
			return fmt.Errorf("%w: the %s cell is not a JSON object", ErrNotCloudTrail, c)
		}
		cell := &scanner{window: fixedWindow(r(c)), job: j, row: line}
		cell.run()
		return nil
	}}
}

// flattenedLayout has a column for each member of a record, as Athena's table does.
var flattenedLayout = layout{
	needed: []column{
		"eventTime", "eventSource", "eventName", identityColumn, "requestParameters", "responseElements",
		"errorCode", "awsRegion", "userAgent", "eventID",
	},
	optional: memberColumns,
	advice:   exportAdvice + "; of event history, keep every column",
	take:     takeOne(row.flattenedRecord),
}

var memberColumns = func() (columns []column) {
	for _, name := range slices.Sorted(maps.Values(recordNames)) {
		columns = append(columns, column(name))
	}
	return columns
}()

func (r row) flattenedRecord() (*Record, error) {
	account, err := parseAccount(r("recipientAccountId"))
	if err != nil {
		return nil, err
	}
	record := node{kind: '{'}
	for _, c := range memberColumns {
		record.kids = append(record.kids, node{name: string(c), kind: '"', text: r(c)})
	}
	record.get("recipientAccountId").text = account
	p := newParser()
	defer p.release()
	return p.record(&record)
}
