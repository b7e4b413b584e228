package faults_test

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// A fault is a way in which the run goes wrong on purpose.
type fault string

const (
	throttled    fault = "throttled calls"
	conflicted   fault = "transaction conflicts"
	timedOut     fault = "timeouts after a commit"
	unprocessed  fault = "batches with unprocessed items"
	refused      fault = "calls refused in an outage"
	killedIngest fault = "killed invocations of ingest"
	killedIndex  fault = "killed invocations of index"
	killedNotify fault = "killed invocations of notify"
	killedJobs   fault = "killed invocations of jobs"
	repeated     fault = "repeated messages"
	reordered    fault = "messages overtaken by a later one"
	lateSession  fault = "late sessions"
	poisoned     fault = "poison messages"
	dropped      fault = "dropped changes"
	slack429     fault = "Slack 429s"
	slack503     fault = "Slack 503s"
	slack500     fault = "Slack 500s after it acted"
	killedAtPost fault = "kills just after Slack acted"
	deadLettered fault = "good messages dead-lettered"

	lagged        fault = "queries of an index that was behind"
	killedReading fault = "killed invocations that store a reading"
	killedDecider fault = "killed decisions"
	lateEvidence  fault = "late state versions, plans and readings"
	brokenConfig  fault = "rounds with a broken configuration"
	lostHandOver  fault = "deliveries that notify handed on and Lambda lost"
	sinkRefused   fault = "webhook and Teams 503s"
	sinkUnheard   fault = "webhook and Teams 500s after they acted"
	hostRefused   fault = "GitHub 502s"
)

var everyFault = []fault{
	throttled, conflicted, timedOut, unprocessed, refused, killedIngest, killedIndex, killedNotify, killedJobs,
	repeated, reordered, lateSession, poisoned, dropped, slack429, slack503, slack500, killedAtPost, deadLettered,
	lagged, killedReading, killedDecider, lateEvidence, brokenConfig, lostHandOver, sinkRefused, sinkUnheard, hostRefused,
}

// A counter is safe for concurrent use.
type counter[K comparable] struct {
	mu     sync.Mutex
	counts map[K]int
}

// add gives the new count.
func (c *counter[K]) add(key K, n int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = map[K]int{}
	}
	c.counts[key] += n
	return c.counts[key]
}

func (c *counter[K]) of(key K) int { return c.add(key, 0) }

// tableFaults is what a busy DynamoDB does to calls.
func (w *world) tableFaults(seed uint64) standin.Layer {
	counted := func(f fault, layer standin.Layer) standin.Layer {
		return func(call standin.Call, send standin.Send) standin.Reply {
			w.faults.add(f, 1)
			return layer(call, send)
		}
	}
	commitThenTimeOut := func(call standin.Call, send standin.Send) standin.Reply {
		if reply := send(call); reply.Status != http.StatusOK {
			return reply
		}
		w.faults.add(timedOut, 1)
		return standin.Reply{}
	}
	const transact = "TransactWriteItems"
	return standin.Chain(
		standin.On(standin.Sometimes(seed, 0.01, counted(throttled, standin.Refuse("ThrottlingException"))),
			"Query", "BatchGetItem", "BatchWriteItem", "PutItem", "DeleteItem", transact),
		standin.On(standin.Sometimes(seed+1, 0.15, counted(conflicted, standin.Cancel("None", "TransactionConflict"))), transact),
		standin.On(standin.Sometimes(seed+2, 0.04, commitThenTimeOut), "BatchWriteItem", "PutItem", "DeleteItem", transact),
		standin.On(standin.Sometimes(seed+3, 0.03, counted(unprocessed, standin.Unprocessed)), "BatchGetItem", "BatchWriteItem"),
	)
}

// A life is one instance of a function, as the network sees it.
type life struct {
	*world
	mu     sync.Mutex
	cancel context.CancelFunc
	fuse   int // the calls that are left before it is killed, if above zero
	dead   bool
	// unrecorded is a message that Slack has taken from it, and that it has yet to record.
	unrecorded string
}

// kill is called with mu held.
func (l *life) kill() {
	l.dead = true
	l.cancel()
	l.excuse()
}

// excuse notes that a fault has struck between Slack's taking a message and the ledger's recording it.
func (l *life) excuse() {
	if l.unrecorded != "" {
		l.inWindow.add(l.unrecorded, 1)
		l.unrecorded = ""
	}
}

// aws lets nothing out of a dead instance, not even its clean-up. Calls that had left it still arrive.
func (l *life) aws(call standin.Call, send standin.Send) standin.Reply {
	l.mu.Lock()
	if l.fuse--; l.fuse == 0 {
		l.kill()
	}
	cut := l.dead
	if !cut && call.Service == "dynamodb" && l.outage.Load() {
		cut = true
		l.faults.add(refused, 1)
		l.excuse()
	}
	l.mu.Unlock()
	if cut {
		return standin.Refuse("AccessDeniedException")(call, send)
	}
	reply := send(call)
	if reply.Status == http.StatusOK && call.Operation == "TransactWriteItems" && bytes.Contains(call.Body, []byte(`"alert#`)) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.unrecorded = ""
	}
	return reply
}

// slack fails calls in turn, so that even a short run meets each failure.
func (l *life) slack(call standin.Call, send standin.Send) standin.Reply {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dead {
		return standin.Reply{}
	}
	turn := 0
	if !l.calm.Load() {
		turn = l.turns.add("slack", 1) % 24
	}
	switch turn {
	case 4:
		l.faults.add(slack429, 1)
		return standin.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1"}}}
	case 6:
		l.faults.add(slack503, 1)
		return standin.Reply{Status: http.StatusServiceUnavailable}
	}
	reply := send(call)
	if strings.HasSuffix(call.Request.URL.Path, "chat.postMessage") {
		l.unrecorded = gjson.GetBytes(reply.Body, "ts").Str
	}
	switch turn {
	case 1:
		l.faults.add(slack500, 1)
		l.excuse()
		return standin.Reply{Status: http.StatusInternalServerError}
	case 2:
		l.faults.add(killedAtPost, 1)
		l.kill()
	}
	return reply
}

// faulty gives another URL for a server, at which one call in so many fails with a status. If acts, the server has taken that call.
func (w *world) faulty(address string, f fault, every, status int, acts bool) string {
	u, err := url.Parse(address)
	w.check(err)
	server := &standin.Cloud{URL: "http://" + u.Host}
	proxy := server.Through(w.t, func(call standin.Call, send standin.Send) standin.Reply {
		if w.calm.Load() || w.turns.add(server.URL, 1)%every != 2 {
			return send(call)
		}
		w.faults.add(f, 1)
		if acts {
			send(call)
		}
		return standin.Reply{Status: status}
	})
	return proxy.URL + u.RequestURI()
}
