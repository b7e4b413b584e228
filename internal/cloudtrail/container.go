package cloudtrail

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// maxEnvelopes is well above the three that an event in SNS in SQS has.
const maxEnvelopes = 8

var errTooWrapped = errors.New("too many envelopes are nested in each other")

// unquotedNames holds copies of sources and names, since a Skip may keep what it is given.
var unquotedNames memo.Table[string]

// skips counts a call without parsing it, if the reader's Skip chooses it.
func (s *scanner) skips(h *header, object, source, name string) bool {
	readOnly, said := h.saysReadOnly()
	if !said {
		return false
	}
	at, sound := h.soundAt(object)
	if !sound || !s.reader.skips(source, name, readOnly) {
		return false
	}
	s.reader.tellSkipped(unquote(h.recipient), unquote(h.region), at)
	return true
}

// take handles a whole object that is valid JSON.
func (s *scanner) take(h *header, object string) {
	source, name := unquotedNames.Get(h.source, unquote), unquotedNames.Get(h.name, unquote)
	switch {
	case h.noCalls:
	case h.whole != "":
		s.message(h.whole)
	case isCall(source, name):
		s.found++
		if s.skips(h, object, source, name) {
			return
		}
		if record, err := parseRecord(object); err != nil {
			s.report(err)
		} else {
			s.offer(record)
		}
	case h.field == `"@message"` && h.value != "":
		s.message(h.value)
	case strings.HasPrefix(h.field, `"@`): // the time, stream or pointer beside a message
	case h.field != "" && h.value != "":
		s.report(fmt.Errorf("%w, but one field of a query's result: %s", ErrNotCloudTrail, exportAdvice))
	case h.message != "":
		s.message(h.message)
	case strings.HasPrefix(h.data, `"H4sI`), strings.HasPrefix(h.data, `"ey`): // gzip, or an object
		s.unpackData(unquote(h.data))
	default:
		s.report(errNoCall)
	}
}

// message scans an envelope's content.
func (s *scanner) message(content string) {
	if content[0] == '"' {
		content = unquote(content)
	}
	// CloudWatch Logs sends this to see that a subscription's destination is there.
	if !strings.HasPrefix(content, "CWL CONTROL MESSAGE") {
		s.scanInner(fixedWindow(content), s.packed)
	}
}

// unpackData scans what Lambda and Kinesis deliver of a CloudWatch Logs subscription.
func (s *scanner) unpackData(encoded string) {
	if s.packed { // each layer could multiply the size by a thousand
		s.report(errTooWrapped)
		return
	}
	b := newBuffers()
	defer b.release()
	text, err := b.unpack(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		s.report(fmt.Errorf("unpack the data: %w", err))
		return
	}
	s.scanInner(streamWindow(text, b.window), true)
}

func (s *scanner) scanInner(w window, packed bool) {
	depth := 0
	for outer := s; outer != nil; outer = outer.outer {
		depth++
	}
	if depth > maxEnvelopes {
		s.report(errTooWrapped)
		return
	}
	inner := &scanner{window: w, job: s.job, outer: s, packed: packed}
	inner.run()
}
