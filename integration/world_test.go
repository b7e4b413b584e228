//go:build integration

package integration

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/testkit/lambdatest"
	"github.com/driftledger/driftledger/internal/testkit/meter"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// A world is the deployment as one scenario has it: emptied, with an estate's configuration, a
// Slack of its own, and new instances of the functions.
type world struct {
	*hub
	t      *testing.T
	estate estate
	slack  *slacktest.Server
	// settings are added to the environment of each function that has yet to start.
	settings  map[string]string
	functions map[deployment.Part]*lambdatest.Function
	streams   map[deployment.Part]*lambdatest.Stream
	// statesWritten, if set, is when the functions are told that each state was written.
	statesWritten time.Time
	// meter, if set, sees the calls of each function that has yet to start.
	meter *meter.Meter
}

func (h *hub) newWorld(t *testing.T, e estate) *world {
	t.Helper()
	w := h.worldAsItIs(t, e)
	h.empty(t)
	w.putSlackSecret()
	w.put(self.Bucket(), "driftledger.yaml", e.config)
	for key, text := range e.code {
		w.put(stateBucket, key, text)
	}
	return w
}

func (h *hub) worldAsItIs(t *testing.T, e estate) *world {
	t.Helper()
	w := &world{hub: h, t: t, estate: e, slack: slacktest.New(t), functions: map[deployment.Part]*lambdatest.Function{}}
	w.streams = map[deployment.Part]*lambdatest.Stream{}
	w.settings = map[string]string{"SLACK_API_URL": w.slack.URL}
	return w
}

func (w *world) putSlackSecret() {
	w.t.Helper()
	_, err := secretsmanager.NewFromConfig(w.cloud.Config()).PutSecretValue(w.t.Context(), &secretsmanager.PutSecretValueInput{
		SecretId: new(self.SecretName(deployment.SlackSecret)), SecretString: new(`{"bot_token": "xoxb-test", "signing_secret": "test"}`),
	})
	check(w.t, err)
}

// function gives the running instance of a function, with the environment that the module gave it.
func (w *world) function(part deployment.Part) *lambdatest.Function {
	w.t.Helper()
	if w.functions[part] == nil {
		name := self.NameOf(part)
		settings := map[string]string{"AWS_LAMBDA_FUNCTION_NAME": name}
		for key, value := range w.state.One(w.t, "aws_lambda_function", "function_name", name).Get("environment.0.variables").Map() {
			settings[key] = value.Str
		}
		maps.Copy(settings, w.settings)
		layer := standin.Chain(w.calls.of(name), ageTrailFiles, w.ageStates)
		if w.meter != nil {
			layer = standin.Chain(w.meter.Of(string(part)), layer)
		}
		w.functions[part] = lambdatest.Start(w.t, filepath.Join(w.binaries, string(part)), w.cloud.Through(w.t, layer), settings)
	}
	return w.functions[part]
}

// mapped gives the function that the module maps a queue to.
func (w *world) mapped(queueARN string) *lambdatest.Function {
	w.t.Helper()
	return w.function(w.readerOf(w.state.One(w.t, "aws_lambda_event_source_mapping", "event_source_arn", queueARN)))
}

func (w *world) readerOf(mapping gjson.Result) deployment.Part {
	w.t.Helper()
	if mapping.Get("function_response_types.0").Str != "ReportBatchItemFailures" {
		w.t.Fatalf("the mapping of %s would take a failed message for done", mapping.Get("event_source_arn").Str)
	}
	_, part, _ := strings.Cut(mapping.Get("function_arn").Str, ":function:"+self.Name+"-")
	return deployment.Part(part)
}

// drain moves a queue's messages to its function.
func (w *world) drain(part deployment.Part) lambdatest.Moved {
	w.t.Helper()
	queue := w.state.One(w.t, "aws_sqs_queue", "name", self.NameOf(part))
	return w.mapped(queue.Get("arn").Str).DrainQueue(w.cloud, queue.Get("url").Str)
}

// work drains a queue that must hold messages, none of which may fail.
func (w *world) work(part deployment.Part) {
	w.t.Helper()
	if moved := w.drain(part); moved.Done == 0 || moved.Failed != 0 {
		w.t.Fatalf("queue %s: %+v", self.NameOf(part), moved)
	}
}

// drainStream moves the table's stream to the notify function.
func (w *world) drainStream() lambdatest.Moved {
	w.t.Helper()
	return w.drainStreamTo(deployment.Notify)
}

// drainStreamTo moves the table's stream to a function, through its mapping's filters.
func (w *world) drainStreamTo(part deployment.Part) lambdatest.Moved {
	w.t.Helper()
	if w.streams[part] == nil {
		stream := w.state.One(w.t, "aws_dynamodb_table", "name", self.Name).Get("stream_arn").Str
		mappings := w.state.Where("aws_lambda_event_source_mapping", "event_source_arn", stream)
		i := slices.IndexFunc(mappings, func(mapping gjson.Result) bool { return w.readerOf(mapping) == part })
		if i < 0 {
			w.t.Fatalf("the stream does not feed %s", part)
		}
		var filters []string
		for _, pattern := range mappings[i].Get("filter_criteria.0.filter.#.pattern").Array() {
			filters = append(filters, pattern.Str)
		}
		w.streams[part] = w.function(part).Follow(w.cloud, self.Name, filters...)
	}
	return w.streams[part].Drain()
}

// runJob does what the job's schedule does.
func (w *world) runJob(name string) {
	w.t.Helper()
	target := w.state.One(w.t, "aws_scheduler_schedule", "target.0.input.@fromstr.job", name).Get("target.0")
	if arn := target.Get("arn").Str; !strings.HasSuffix(arn, ":function:"+self.NameOf(deployment.Jobs)) {
		w.t.Fatalf("the schedule of job %s invokes %s", name, arn)
	}
	var reply any
	check(w.t, w.function(deployment.Jobs).Invoke(jsontext.Value(target.Get("input").Str), &reply))
}

func (w *world) put(bucket, key string, data []byte) {
	w.t.Helper()
	_, err := awsclient.S3(w.cloud.Config()).PutObject(w.t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: bytes.NewReader(data)})
	check(w.t, err)
}

// putStates writes the estate's states. Their events wait on the index queue.
func (w *world) putStates() {
	w.t.Helper()
	for key, state := range w.estate.states {
		w.put(stateBucket, key, state)
	}
}

// indexStates writes the estate's states, and has them indexed.
func (w *world) indexStates() {
	w.t.Helper()
	w.putStates()
	w.work(deployment.Index)
}
