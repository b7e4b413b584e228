package faults_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/driftledger/driftledger/internal/app/redrive"
	"github.com/driftledger/driftledger/internal/deployment"
)

// maxReceives is low, so that good messages reach the dead-letter queues.
const maxReceives = 2

const poisonMark = "poison"

type message struct {
	body     string
	sequence int
	receives int
}

// A queue delivers messages to a function, shuffled and with repeats. It takes in what is sent to
// its queue on the stand-in, and leaves dead letters in that one's dead-letter queue.
type queue struct {
	*queueFunction
	part      deployment.Part
	url, dlq  string
	batchSize int
	sqs       *sqs.Client
	// admit, if set, is asked of each message in a round. One that it refuses waits for the next.
	admit func(body string) bool
	// done counts the deliveries of each message that succeeded.
	done counter[string]

	mu       sync.Mutex
	sequence int
	waiting  []message
}

func newQueue(f *queueFunction, part deployment.Part, batchSize int) *queue {
	q := &queue{queueFunction: f, part: part, batchSize: batchSize, sqs: sqs.NewFromConfig(f.direct.Config())}
	q.url, q.dlq = f.createQueue(f.hub().NameOf(part)), f.createQueue(f.hub().DeadLetters(part))
	return q
}

func (w *world) hub() deployment.Deployment { return deployment.Deployment{Name: w.Table} }

func (w *world) createQueue(name string) string {
	out, err := sqs.NewFromConfig(w.direct.Config()).CreateQueue(w.t.Context(), &sqs.CreateQueueInput{QueueName: &name})
	w.check(err)
	return *out.QueueUrl
}

func (q *queue) send(body string) {
	q.sequence++
	q.waiting = append(q.waiting, message{body: body, sequence: q.sequence})
	if q.sequence%20 == 3 {
		q.faults.add(repeated, 1)
		q.waiting = append(q.waiting, message{body: body, sequence: q.sequence})
	}
}

// drain empties a queue on the stand-in.
func (q *queue) drain(url string) (bodies []string) {
	for {
		out, err := q.sqs.ReceiveMessage(q.t.Context(), &sqs.ReceiveMessageInput{QueueUrl: &url, MaxNumberOfMessages: 10})
		q.check(err)
		if len(out.Messages) == 0 {
			return bodies
		}
		for _, m := range out.Messages {
			bodies = append(bodies, *m.Body)
			_, err := q.sqs.DeleteMessage(q.t.Context(), &sqs.DeleteMessageInput{QueueUrl: &url, ReceiptHandle: m.ReceiptHandle})
			q.check(err)
		}
	}
}

func (q *queue) empty() bool {
	for _, body := range q.drain(q.url) {
		q.send(body)
	}
	return len(q.waiting) == 0
}

// deliveries gives an invocation for each batch of what is waiting.
func (q *queue) deliveries() (work []func()) {
	if q.empty() {
		return nil
	}
	all := q.waiting
	q.waiting = nil
	q.random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	all = slices.DeleteFunc(all, func(m message) bool {
		waits := q.admit != nil && !q.admit(m.body)
		if waits {
			q.waiting = append(q.waiting, m)
		}
		return waits
	})
	latest := 0
	for _, m := range all {
		latest = max(latest, m.sequence)
		if m.sequence < latest {
			q.faults.add(reordered, 1)
		}
	}
	for batch := range slices.Chunk(all, q.batchSize) {
		work = append(work, func() { q.deliver(batch) })
	}
	return work
}

func (q *queue) deliver(batch []message) {
	var event events.SQSEvent
	for i, m := range batch {
		event.Records = append(event.Records, events.SQSMessage{
			MessageId: fmt.Sprint(i), Body: m.body, EventSourceARN: "arn:aws:sqs:us-east-1:000000000000:" + q.hub().NameOf(q.part),
		})
	}
	reply, err := q.invoke(event)
	for i, m := range batch {
		if err != nil || slices.Contains(reply.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: fmt.Sprint(i)}) {
			q.fail(m)
			continue
		}
		q.done.add(m.body, 1)
	}
}

func (q *queue) fail(m message) {
	if m.receives++; m.receives < maxReceives {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.waiting = append(q.waiting, m)
		return
	}
	if !strings.Contains(m.body, poisonMark) {
		q.faults.add(deadLettered, 1)
	}
	if _, err := q.sqs.SendMessage(q.t.Context(), &sqs.SendMessageInput{QueueUrl: &q.dlq, MessageBody: &m.body}); err != nil {
		q.t.Error(err)
	}
}

// redrive replays the dead letters, as an operator would.
func (q *queue) redrive() {
	redriver := redrive.Redriver{Hub: q.hub(), SQS: q.sqs}
	letters, err := redriver.Find(q.t.Context(), q.part)
	q.check(err)
	q.check(redriver.Replay(q.t.Context(), letters, func() {}))
}
