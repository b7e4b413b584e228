package cloudtrail

import (
	"bufio"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// logPrefix matches what CloudWatch Logs puts before a record, and the record's opening brace.
// An export to S3 has the time there; `aws logs tail` may add the stream's name, colours and a line break.
var logPrefix = memo.Pattern(`^(\x1b\[\d+m)*\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[^\s{",;|]*([ \t]+[^\s{"]+)?\s+\{`)

// maxLogPrefix allows for a stream's name, which has at most 512 characters.
const maxLogPrefix = 1 << 10

// skipLogPrefix moves to the record that follows a logPrefix, and reports whether there is one.
func (w *window) skipLogPrefix() bool {
	if len(w.unread()) < maxLogPrefix {
		w.more()
	}
	prefix := logPrefix().FindString(clip(w.unread(), maxLogPrefix))
	if prefix == "" {
		return false
	}
	w.pos += len(prefix) - len("{")
	return true
}

// isWriteTest recognizes the file aws-logs-write-test, which CloudWatch Logs leaves beside every export.
func isWriteTest(text *bufio.Reader) bool {
	const content = "Permission Check Successful"
	head, _ := text.Peek(len(content) + 1) // a read error is left for whoever reads next
	return string(head) == content
}
