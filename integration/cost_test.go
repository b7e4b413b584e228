//go:build integration

package integration

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/driftledger/driftledger/integration/cost"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/meter"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func (h *hub) aMillionChangesAreWithinTheBudget(t *testing.T) {
	for part, megabytes := range cost.MemoryMB {
		if got := h.state.One(t, "aws_lambda_function", "function_name", self.NameOf(deployment.Part(part))).Get("memory_size").Int(); got != int64(megabytes) {
			t.Errorf("%s has %d MB, and is priced at %d", part, got, megabytes)
		}
	}
	m := &metered{world: h.newWorld(t, estate{}), logRead: map[deployment.Part]int{}}
	m.meter = meter.New()
	usage := cost.Everyday.Play(t, m)

	bill, changes := usage.Bill(cost.MemoryMB), cost.Everyday.Changes()
	report := bill.Table(changes)
	for _, part := range []deployment.Part{deployment.Ingest, deployment.Index, deployment.Notify} { // some of the jobs' work ran in this process
		f, ran, each := usage.Functions[string(part)], m.ran[part], time.Duration(changes)
		report += fmt.Sprintf("%s, each change: %.2f calls in %.2f rounds; ran %s, of which %s was moto's; measured %s, billed %s\n",
			part, float64(f.Calls)/float64(changes), float64(f.Rounds)/float64(changes), ran/each, f.Waited/each, f.Measured(ran)/each, f.Reckoned()/each)
	}
	t.Log("\n" + report)
	if price := bill.PerMillion(changes); price > cost.Budget {
		t.Errorf("a million changes cost $%.2f, and may cost $%v", price, cost.Budget)
	}
}

// metered is a world as a cost.Deployment.
type metered struct {
	*world
	// ran is how long each function ran in the last Usage, by its emulator's reports.
	ran        map[deployment.Part]time.Duration
	logRead    map[deployment.Part]int
	slackCalls int
}

func (m *metered) Configure(text func(bucket string) []byte) {
	m.put(self.Bucket(), "driftledger.yaml", text(stateBucket))
}

func (m *metered) Save(key string, state []byte) {
	m.put(stateBucket, key, state)
	m.meter.Forwarded(1)
	m.send(deployment.Index, m.take(m.t, self.NameOf(deployment.Index))[0]) // moto sends each event twice
}

func (m *metered) Deliver(records []string) {
	var all []event
	for _, record := range records {
		all = append(all, eventOf(record))
	}
	m.emit(m.t, self.Region, self.Name, all...)
	m.meter.Forwarded(len(all))
	m.consume(deployment.Ingest, len(all))
}

func (m *metered) Sweep(records []string) {
	const key = "AWSLogs/file.json"
	content, message := cost.TrailFile(m.t, "s3://"+trailBucket+"/"+key, records)
	m.put(trailBucket, key, content)
	m.send(deployment.Sweep, message)
}

func (m *metered) Seal() { m.runJob("seal") }

func (m *metered) Ledger(now func() time.Time) *ledger.Ledger {
	return ledger.New(storetest.Open(m.t, m.cloud.Through(m.t, m.meter.Of(string(deployment.Jobs))), self.Name), now)
}

func (m *metered) send(queue deployment.Part, body string) {
	url := m.state.One(m.t, "aws_sqs_queue", "name", self.NameOf(queue)).Get("url").Str
	_, err := sqs.NewFromConfig(m.cloud.Config()).SendMessage(m.t.Context(), &sqs.SendMessageInput{QueueUrl: &url, MessageBody: &body})
	check(m.t, err)
	m.consume(queue, 1)
}

func (m *metered) consume(queue deployment.Part, messages int) {
	moved, notified := m.drain(queue), m.drainStream()
	if moved.Done != messages || moved.Failed+notified.Failed > 0 {
		m.t.Fatalf("of %d messages on %s: %+v, and of their alerts: %+v", messages, queue, moved, notified)
	}
	m.meter.Queued(moved.Done, moved.Batches)
}

var reportedDuration = regexp.MustCompile(`^REPORT .*\tDuration: ([\d.]+) ms`)

func (m *metered) Usage() meter.Usage {
	m.ran = map[deployment.Part]time.Duration{}
	for part, function := range m.functions {
		log := function.Log()
		for line := range strings.Lines(log[m.logRead[part]:]) {
			if report := reportedDuration.FindStringSubmatch(line); report != nil {
				took, err := time.ParseDuration(report[1] + "ms")
				check(m.t, err)
				m.ran[part] += took
				m.meter.Invoked(string(part), 1, 0)
			} else if strings.HasPrefix(line, "{") {
				_, err := m.meter.Write([]byte(line))
				check(m.t, err)
			}
		}
		m.logRead[part] = len(log)
	}
	m.meter.Invoked(string(deployment.Notify), 0, m.slack.Calls()-m.slackCalls)
	m.slackCalls = m.slack.Calls()
	return m.meter.Take()
}
