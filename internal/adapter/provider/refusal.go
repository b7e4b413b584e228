package provider

import (
	"bytes"
	"context"
	"crypto/rand"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// The provider does not report every call that AWS refuses. It takes any 400 for a deleted task definition, for one.
// Only its log tells, so that is read as it comes. It repeats AWS's replies, secrets included, and none of it is kept.

// withLog has the provider log its calls to AWS, and the requests that it answers with an error. It logs nowhere else.
func withLog(env []string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(setting string) bool { return strings.HasPrefix(setting, "TF_LOG") })
	return append(env, "TF_LOG_PROVIDER_AWS=debug", "TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=error")
}

// logLine is a line of the log. One that tells of a reply from AWS has a Status.
type logLine struct {
	Type      string `json:"tf_resource_type"`
	Request   string `json:"tf_req_id"`
	Service   string `json:"rpc.service"`
	Operation string `json:"rpc.method"`
	Status    int    `json:"http.status_code"`
	ErrorType string `json:"http.response.header.x_amzn_errortype"`
	Body      string `json:"http.response.body"`
}

var (
	denialCode   = regexp.MustCompile(`AccessDenied|Unauthorized|NotAuthorized`)
	throttleCode = regexp.MustCompile(`Throttl|TooManyRequests|RequestLimitExceeded`)
	// Lambda answers with the rest of a function if the caller may not decrypt its environment.
	partDenied = regexp.MustCompile(`"ErrorCode": *"(KMS)?AccessDenied`)
)

func (l logLine) denied() bool {
	switch {
	case l.Service == "S3 Control" && l.Operation == "ListTagsForResource":
		return false // the provider then asks S3 itself for the bucket's tags
	case l.Status < http.StatusBadRequest:
		return partDenied.MatchString(l.Body)
	}
	return l.Status == http.StatusUnauthorized || l.Status == http.StatusForbidden || denialCode.MatchString(l.ErrorType+l.Body)
}

func (l logLine) throttled() bool {
	unavailable := l.Status >= http.StatusInternalServerError && l.Status != http.StatusNotImplemented
	return unavailable || l.Status == http.StatusTooManyRequests || l.Status >= http.StatusBadRequest && throttleCode.MatchString(l.ErrorType+l.Body)
}

// refusedError names a call that AWS refused during a read, and of which the provider said nothing.
type refusedError struct {
	operation string
	denied    bool
}

func (e refusedError) Error() string {
	if e.denied {
		return "AWS denied " + e.operation
	}
	return "AWS throttled or failed " + e.operation
}

// hearing is what the log says of one type while one read is in hand. The log does not tell two reads of a type apart.
type hearing struct {
	typ      string
	refused  map[string]refusedError // by request and operation
	caughtUp chan struct{}
}

func (h *hearing) note(l logLine) {
	key, operation := l.Request+l.Operation, l.Service+" "+l.Operation
	switch {
	case h.refused[key].denied:
	case l.denied(), l.throttled():
		h.refused[key] = refusedError{operation, l.denied()}
	default:
		delete(h.refused, key) // it was tried again
	}
}

// listener takes a process's log.
type listener struct {
	line []byte

	mu       sync.Mutex
	hearings map[string]*hearing // by the made-up type that ends each
}

// Write is given whole lines or pieces of one, by one goroutine.
func (l *listener) Write(piece []byte) (int, error) {
	l.line = append(l.line, piece...)
	if bytes.HasSuffix(piece, []byte("\n")) {
		var line logLine
		if json.Unmarshal(l.line, &line) == nil { // some lines are plain text
			l.hear(line)
		}
		l.line = l.line[:0]
	}
	return len(piece), nil
}

func (l *listener) hear(line logLine) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for mark, h := range l.hearings {
		switch {
		case line.Type == mark:
			delete(l.hearings, mark)
			close(h.caughtUp)
		case line.Type == h.typ && line.Status != 0:
			h.note(line)
		}
	}
}

func (l *listener) open(mark string, h *hearing) (forget func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hearings[mark] = h
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.hearings, mark)
	}
}

// read is call for readResource. It fails with a refusedError if the provider's answer may rest on a refused call.
func (p *process) read(ctx context.Context, r request) (response, error) {
	mark, h := rand.Text(), &hearing{typ: r.TypeName, refused: map[string]refusedError{}, caughtUp: make(chan struct{})}
	defer p.log.open(mark, h)()
	reply, err := p.call(ctx, readResource, r)
	if err != nil {
		return reply, err
	}
	// The log may be behind the answer, and what is left of it would count against the next read.
	// A request about a type that does not exist puts a line in it to wait for.
	if _, err := p.call(ctx, upgradeState, request{TypeName: mark}); err != nil {
		return response{}, err
	}
	select {
	case <-h.caughtUp:
	case <-ctx.Done():
		return response{}, ctx.Err()
	}
	if len(h.refused) > 0 && reply.err() == nil {
		return response{}, h.refused[slices.Min(slices.Collect(maps.Keys(h.refused)))]
	}
	return reply, nil
}
