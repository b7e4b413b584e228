package cloudtrail

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/driftledger/driftledger/internal/base/input"
)

const space = " \t\r\n"

var (
	errEmpty     = errors.New("there is nothing to read")
	errNotObject = fmt.Errorf("%w: expected a JSON object", ErrNotCloudTrail)
)

// scanner walks one text. It steps into arrays and into objects that hold a list of records,
// and takes every other value whole.
//
// After broken JSON it cannot know where the value was meant to end. It is then lost: it tries each "{" in turn,
// and says nothing of what it finds there until that is a record or the start of one.
type scanner struct {
	window
	*job
	outer  *scanner // of the text in which this one is a message
	packed bool     // this text, or one around it, was base64 in a message
	row    int      // the line of the CSV row in which this text is a cell, if it is one

	open    []byte // the closing brackets that are due
	lost    bool
	damaged bool  // it has been lost, so open may be wrong
	wasted  int64 // bytes decoded in attempts that failed
}

func (s *scanner) run() {
	_, hasText := s.skip(space)
	for more := true; more && !s.stopped; {
		more = s.step()
	}
	switch {
	case s.stopped:
	case !errors.Is(s.err, io.EOF):
		s.lost = false
		s.report(readError(s.err))
	case !hasText:
		s.report(errEmpty)
	case len(s.open) > 0 && !s.damaged:
		s.report(errCutShort)
	}
}

// step takes one bracket or value, and reports whether there was one.
func (s *scanner) step() bool {
	if s.lost && !s.resume() {
		return false
	}
	// A comma too many or too few between records leaves no doubt about them.
	next, ok := s.skip(space + ",")
	switch {
	case !ok:
		return false
	case s.skipNative():
	case next == '{':
		s.object()
	case next == '"' && s.within('}'):
		s.member()
	case next == '"':
		s.quoted()
	case next == '[':
		s.enter(1, "]")
	case (next == ']' || next == '}') && s.within(next):
		s.open = s.open[:len(s.open)-1]
		s.pos++
	case (next == ']' || next == '}') && s.damaged:
		s.pos++
	case s.skipLogPrefix():
	default:
		s.fail(errNotObject, 0)
	}
	return true
}

func (s *scanner) within(closer byte) bool {
	return len(s.open) > 0 && s.open[len(s.open)-1] == closer
}

// enter moves past size bytes that open brackets.
func (s *scanner) enter(size int, closers string) {
	if len(s.open)+len(closers) > MaxDepth {
		s.fail(ErrTooDeep, 0)
		return
	}
	s.open = append(s.open, closers...)
	s.pos += size
}

func (s *scanner) object() {
	var head header
	size, ok := s.decode(func(text string) (int, error) { return head.read(&s.decoder, text) })
	switch {
	case !ok:
	case head.list && s.lost:
		s.pos += size
	case head.list:
		s.enter(size, "}]")
	default:
		before := s.found
		s.take(&head, s.unread()[:size])
		s.lost = s.lost && s.found == before
		s.pos += size
	}
}

// member takes what follows a container's list, such as a paging token.
func (s *scanner) member() {
	size, ok := s.decode(s.decoder.firstValue)
	if !ok {
		return
	}
	list := isListName(unquote(s.unread()[:size]))
	s.pos += size
	if next, ok := s.skip(space + ":"); !ok || list && next == '[' {
		return
	}
	size, ok = s.decode(s.decoder.firstValue)
	if ok {
		s.pos += size
	}
}

// quoted takes a string where a record was expected, as a query for CloudTrailEvent prints.
func (s *scanner) quoted() {
	if size, ok := s.decode(s.decoder.firstValue); ok {
		s.message(s.unread()[:size])
		s.pos += size
	}
}

// decode runs read on the unread bytes, again with more of them if it reaches their end, and says how many it took.
func (s *scanner) decode(read func(text string) (end int, err error)) (size int, ok bool) {
	for {
		size, err := read(s.unread())
		if err == nil {
			if size == len(s.unread()) && s.more() { // a number may go on
				continue
			}
			return size, true
		}
		reached, cause := explain(s.unread())
		if errors.Is(cause, errCutShort) {
			if s.more() {
				continue
			}
			if reached >= maxWindow {
				cause = ErrTooLarge
			} else if !errors.Is(s.err, io.EOF) {
				s.lost = true // run reports the real cause
			}
		}
		if input.TooDeep(s.unread()[:reached], MaxDepth) {
			cause = ErrTooDeep
		}
		s.fail(cause, reached)
		return 0, false
	}
}

// fail reports a broken value, of which size bytes were decoded, and starts the search for the next.
func (s *scanner) fail(err error, size int) {
	s.report(err)
	s.lost, s.damaged = true, true
	// A value that was cut short may have swallowed good records, so the search covers it again,
	// but only while that keeps the work in proportion to the input.
	s.wasted += int64(size)
	if errors.Is(err, ErrTooDeep) || s.wasted > maxWindow+4*s.offset() {
		s.pos += max(size, 1)
	} else {
		s.pos++
	}
}

// resume moves to the next "{". One that begins a line, or CloudTrail's first field, is a fresh start.
func (s *scanner) resume() bool {
	if !s.seek('{') {
		return false
	}
	if s.column() == 1 {
		s.lost, s.open = false, s.open[:0]
	} else if strings.HasPrefix(strings.TrimLeft(s.unread()[1:], space), `"eventVersion"`) {
		s.lost = false
	}
	return true
}

// report places an error at the value that the outermost scanner is reading.
func (s *scanner) report(err error) {
	switch {
	case s.lost:
	case s.outer != nil:
		s.outer.report(fmt.Errorf("in the message there: %w", err))
	case s.row > 0:
		s.emit(nil, fmt.Errorf("line %d: %w", s.row, err))
	default:
		s.emit(nil, fmt.Errorf("%s: %w", s.place(), err))
	}
}
