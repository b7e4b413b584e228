package cloudtrail

import (
	"cmp"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/input"
)

// header is what one pass over an object's own members shows: enough to tell a record from its containers,
// and to put it to a Skip, without parsing either. Its strings are raw JSON, valid until the scanner's window moves.
type header struct {
	source, name, time, readOnly string
	region, recipient            string

	flattened bool // a nested part is not as CloudTrail nests it, so only parsing shows whether it is sound

	field, value string // a cell of a row that Logs Insights gives

	list    bool   // the pass stopped just inside a list of records, which may be of any length
	noCalls bool   // a digest, an Insight or an aggregate
	whole   string // the record itself, beside any columns that a query picked out of it
	message string // an envelope's content: an object, or JSON in a string
	data    string // an envelope's content as base64
}

func isListName(name string) bool {
	switch name {
	case "Records", "records", "Events", "events", "logEvents", "Messages", "results", "QueryResultRows":
		return true
	}
	return false
}

// describesCalls reports whether an event of a type or category tells of many calls, and is none itself.
func describesCalls(kind string) bool {
	return kind == "Insight" || kind == "AwsCloudTrailInsight" || kind == "Aggregated"
}

// read checks the object with which a text starts, and gives the index at which it stopped.
func (h *header) read(d *decoder, text string) (end int, err error) {
	*h = header{}
	d.start(text)
	if _, err := d.ReadToken(); err != nil {
		return 0, err
	}
	for d.PeekKind() != '}' {
		name, err := d.raw()
		if err != nil {
			return 0, err
		}
		h.list = d.PeekKind() == '[' && isListName(unquote(name))
		if h.list {
			break
		}
		value, err := d.raw()
		if err != nil {
			return 0, err
		}
		if !h.note(name[1:len(name)-1], value) {
			h.noteRespelled(recordName(unquote(name)), value)
		}
	}
	_, err = d.ReadToken() // the end of the object, or the start of the list
	return d.offset(), err
}

// note takes in a member, and reports whether it knows the name as it is spelled.
func (h *header) note(name, value string) (known bool) {
	switch name {
	case "eventVersion", "eventID", "requestID", "sourceIPAddress", "userAgent", "managementEvent", "tlsDetails": // in most records
	case "eventSource":
		h.source = value
	case "eventName":
		h.name = value
	case "eventTime":
		h.time = value
	case "awsRegion":
		h.region = value
	case "recipientAccountId":
		h.recipient = value
	case "readOnly":
		h.readOnly = value
	case "eventCategory", "eventType":
		h.noCalls = h.noCalls || describesCalls(unquote(value))
	case "digestStartTime", "digestS3Object":
		h.noCalls = true
	case "detail", "Sns", "Message", "body", "Body", "message", "awslogs", "kinesis":
		h.message = value
	case "data":
		h.data = value
	case "@message", "eventJson", "eventjson", "CloudTrailEvent", "cloudTrailEvent", "cloudtrailevent":
		h.whole = value
	case "field":
		h.field = value
	case "value":
		h.value = value
	case "userIdentity":
		h.flattened = h.flattened || value[0] != '{'
	default:
		known = isDocument(name) || isStruct(name)
		h.flattened = h.flattened || known && value[0] == '"'
		return known
	}
	return true
}

func (h *header) noteRespelled(name, value string) {
	if !h.note(name, value) && isPath(name) {
		h.flattened = true
	}
}

func (h *header) saysReadOnly() (readOnly, said bool) {
	if h.readOnly == "true" { // as in most
		return true, true
	}
	return readFlag(cmp.Or(unquote(h.readOnly), h.readOnly))
}

// soundAt gives the record's time, and whether Parse would accept the record, so that skipping it hides no problem.
func (h *header) soundAt(record string) (at time.Time, sound bool) {
	if h.flattened || len(record) > MaxSize || len(h.time) > maxField || input.TooDeep(record, MaxDepth) {
		return at, false
	}
	at, err := parseTime(strings.Trim(h.time, `"`))
	return at, err == nil
}
