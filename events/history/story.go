package history

import (
	"time"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// earlierWeeks come before the week of the estate's own trail.
	earlierWeeks = 8
)

// start is the Monday on which week 0 begins.
var start = time.Date(2026, time.July, 20, 0, 0, 0, 0, time.UTC)

func monday(n int) time.Time { return start.Add(time.Duration(n) * week) }

// A lapse is a change by hand, and the call that undoes it.
type lapse struct {
	by           caller
	change, undo call
	// reapplied means that the pipeline undoes it, and not the person.
	reapplied bool
}

func openPort(by caller, port int, from string) lapse {
	return lapse{by, ingress("Authorize", port, from), ingress("Revoke", port, from), false}
}

func attach(by caller, name string) lapse {
	return lapse{by, policy("Attach", name), policy("Detach", name), false}
}

func resize(by caller, megabytes int) lapse {
	return lapse{by, function("memorySize", megabytes), function("memorySize", 128), true}
}

// trail gives the records of one of the earlier weeks. Within a week, no two lapses share a resource.
func trail(n int) []*cloudtrail.Record {
	dana, omar, mei, lee := console("dana"), shell("omar"), console("mei"), shell("lee")
	noHostnames := lapse{lee, hostnames(false), hostnames(true), true}
	slowRefunds := lapse{mei, visibility(300), visibility(60), true}
	plot := [earlierWeeks]struct {
		repairHours time.Duration // of the week's first lapse; the later ones are quicker
		lapses      []lapse
	}{
		{98, []lapse{resize(mei, 512), openPort(dana, 22, "0.0.0.0/0"), attach(omar, "AmazonS3FullAccess"), noHostnames}},
		{77, []lapse{attach(lee, "AmazonSQSFullAccess"), resize(omar, 1024), openPort(dana, 5432, "203.0.113.0/24"), noHostnames}},
		{71, []lapse{openPort(omar, 8080, "10.0.0.0/8"), resize(mei, 256), attach(omar, "ReadOnlyAccess")}},
		{49, []lapse{slowRefunds, openPort(dana, 3389, "0.0.0.0/0"), resize(lee, 512)}},
		{30, []lapse{attach(omar, "AmazonDynamoDBFullAccess"), resize(mei, 2048)}},
		{24, []lapse{openPort(lee, 9090, "10.0.0.0/8"), slowRefunds}},
		{8, []lapse{resize(mei, 512)}},
		{5, []lapse{openPort(dana, 8443, "203.0.113.0/24")}},
	}[n]

	records := apply(monday(n).Add(applyTime), hostnames(true), function("timeout", 30), function("memorySize", 128))
	records = append(records, apply(monday(n).Add(applyTime+time.Hour), function("timeout", 30), hostnames(true))...)
	for i, l := range plot.lapses {
		made := monday(n).Add(11*time.Hour + time.Duration(i)*23*time.Hour + time.Duration((n*17+i*29)%60)*time.Minute)
		undone := made.Add(plot.repairHours * time.Hour * time.Duration(6-i) / 6)
		records = append(records, l.by.makes(l.change, made))
		if l.reapplied {
			records = append(records, apply(undone, l.undo)...)
		} else {
			records = append(records, l.by.makes(l.undo, undone))
		}
	}
	if n == exceptionWeek {
		records = append(records, mei.makes(call{"dynamodb", "UpdateTable", `{"tableName":"orders","billingMode":"PROVISIONED"}`}, monday(n).Add(2*day+10*time.Hour)))
	}
	return records
}

const (
	// applyTime is when, on each Monday, the pipeline first runs.
	applyTime = 8*time.Hour + 30*time.Minute
	// exceptionWeek is when the orders table is changed on purpose, and left so.
	exceptionWeek = 6
)

// managedIn reports whether the resource at an address has been imported by a week.
func managedIn(n int, address string) bool {
	return n >= map[string]int{"aws_sqs_queue.refunds": 2, "aws_dynamodb_table.orders": 5}[address]
}

// listedIn gives a week's inventory: the latest, without what is yet to be made, and with what has since been retired.
func listedIn(n int, latest *inventory.Inventory) *inventory.Inventory {
	then := &inventory.Inventory{Source: latest.Source}
	for r := range latest.All() {
		if n == earlierWeeks || r.ARN != "arn:aws:s3:::example-orders-export" {
			then.Add(r)
		}
	}
	for _, old := range []struct {
		retired   int
		kind, arn string
	}{
		{1, "sqs:queue", "arn:aws:sqs:eu-west-1:111111111111:refunds-test"},
		{4, "s3:bucket", "arn:aws:s3:::example-old-invoices"},
		{7, "dynamodb:table", "arn:aws:dynamodb:eu-west-1:111111111111:table/orders-copy"},
	} {
		if n < old.retired {
			then.Add(inventory.Resource{ARN: old.arn, Type: old.kind, Account: account, Region: region})
		}
	}
	return then
}
