package cloudtrail

import (
	"cmp"
	"strings"
)

// header is what one pass over an object's own members shows: enough to tell a record from its containers,
// and to put it to a Skip, without parsing either. Its strings are raw JSON, borrowed from the scanner's window.
type header struct {
	source, name, time, readOnly string

	list    bool   // the pass stopped just inside a list of records, which may be of any length
	deep    bool   // it nests deeper than a record may
	noCalls bool   // a digest, an Insight or an aggregate
	message string // an envelope's content: an object, or JSON in a string
	data    string // an envelope's content as base64
}

func isListName(name string) bool {
	switch name {
	case "Records", "records", "Events", "events", "logEvents", "Messages":
		return true
	}
	return false
}

// read checks the object with which a text starts, and gives the index at which it stopped, or broken.
func (h *header) read(text string, callers *callers) int {
	*h = header{}
	i := skipSpace(text, 1)
	if at(text, i) == '}' {
		return i + 1
	}
	for {
		nameEnd, escaped := scanString(text, i)
		start := nameEnd + 1
		if !isTight(text, nameEnd, ':') {
			if start = skipMark(text, nameEnd, ':'); start == broken {
				return broken
			}
		}
		name := text[i+1 : nameEnd-1] // only compared, so it need not be valid UTF-8
		if escaped {
			name = unquote(text[i:nameEnd])
		}
		if h.list = at(text, start) == '[' && isListName(name); h.list {
			return start + 1
		}
		var end int
		switch {
		case at(text, start) == '"': // as most are
			end = skipString(text, start)
		case name == "userIdentity":
			end = callers.skip(text, start)
		default:
			end = skipValue(text, start, MaxDepth-1)
		}
		if end == broken {
			end, h.deep = skipValue(text, start, maxNesting-1), true
		}
		if end == broken {
			return broken
		}
		h.note(name, text[start:end])
		if isTight(text, end, ',') {
			i = end + 1
		} else if i = skipSpace(text, end); at(text, i) == '}' {
			return i + 1
		} else {
			i = skipMark(text, i, ',')
		}
	}
}

func (h *header) note(name, value string) {
	switch name {
	case "eventSource":
		h.source = value
	case "eventName":
		h.name = value
	case "eventTime":
		h.time = value
	case "readOnly":
		h.readOnly = value
	case "eventCategory", "eventType":
		switch value {
		case `"Insight"`, `"AwsCloudTrailInsight"`, `"Aggregated"`:
			h.noCalls = true
		}
	case "digestStartTime", "digestS3Object":
		h.noCalls = true
	case "detail", "CloudTrailEvent", "Sns", "Message", "body", "Body", "message", "@message", "awslogs", "kinesis":
		h.message = value
	case "data":
		h.data = value
	}
}

func (h *header) saysReadOnly() (readOnly, said bool) {
	if h.readOnly == "true" { // as in most
		return true, true
	}
	return readFlag(cmp.Or(unquote(h.readOnly), h.readOnly))
}

// isSound reports whether Parse would accept a record of this size, so that skipping it hides no problem.
func (h *header) isSound(size int) bool {
	if size > MaxSize || len(h.time) > maxField || h.deep {
		return false
	}
	_, err := parseTime(strings.Trim(h.time, `"`))
	return err == nil
}
