package cli_test

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/aws/queue"
	"github.com/driftledger/driftledger/internal/app/redrive"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

// TestOperating runs sessions against a deployment, $NAME, whose functions do not run. What is
// asked of the function $FUNCTION, or else of jobs, lands on the queue "jobs".
func TestOperating(t *testing.T) {
	cloud := standin.AWS(t)
	queues, files := sqs.NewFromConfig(cloud.Config()), awsclient.S3(cloud.Config())
	urlOf := func(ts *testscript.TestScript, part string) string {
		url, err := queue.URL(t.Context(), queues, ts.Getenv("NAME")+"-"+part)
		ts.Check(err)
		return url
	}
	put := func(ts *testscript.TestScript, key, body string) {
		_, err := files.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new(ts.Getenv("BUCKET")), Key: &key, Body: strings.NewReader(body)})
		ts.Check(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/operating",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			// deploy [inspection]
			"deploy": func(ts *testscript.TestScript, _ bool, args []string) {
				table, err := dynamodb.NewFromConfig(cloud.Config()).DescribeTable(t.Context(), &dynamodb.DescribeTableInput{TableName: new(storetest.Table(t, cloud))})
				ts.Check(err)
				hub, _ := deployment.OfTable(*table.Table.TableArn)
				ts.Setenv("NAME", hub.Name)
				ts.Setenv("BUCKET", hub.Bucket())
				_, err = files.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new(hub.Bucket())})
				ts.Check(err)
				put(ts, "deployment.json", fmt.Sprintf(`{"version":1,"architecture":"arm64","trail":"s3://%s/trail/","inspection":%t}`, hub.Bucket(), slices.Contains(args, "inspection")))
				for _, part := range redrive.Parts() {
					for _, name := range []string{hub.NameOf(part), hub.DeadLetters(part)} {
						_, err := queues.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: &name})
						ts.Check(err)
					}
				}
			},
			// aws [FAULT] points driftledger at the stand-in.
			"aws": func(ts *testscript.TestScript, _ bool, args []string) {
				fault, jobs := queueFault(strings.Join(args, "")), urlOf(ts, "jobs")
				for _, setting := range cloud.Through(t, func(call standin.Call, send standin.Send) standin.Reply {
					if !strings.HasSuffix(call.Request.URL.Path, "/functions/"+ts.Getenv("NAME")+"-"+cmp.Or(ts.Getenv("FUNCTION"), "jobs")+"/invocations") {
						return fault(call, send)
					}
					if _, err := queues.SendMessage(t.Context(), &sqs.SendMessageInput{QueueUrl: &jobs, MessageBody: new(string(call.Body))}); err != nil {
						t.Error(err)
					}
					return standin.JSON(http.StatusAccepted, struct{}{})
				}).Env() {
					name, value, _ := strings.Cut(setting, "=")
					ts.Setenv(name, value)
				}
			},
			// trail FOLDER COUNT writes files to a day's folder under AWSLogs/.
			"trail": func(ts *testscript.TestScript, _ bool, args []string) {
				count, err := strconv.Atoi(args[1])
				ts.Check(err)
				p := strings.Split(args[0], "/")
				p = p[len(p)-6:]
				for i := range count {
					put(ts, fmt.Sprintf("trail/AWSLogs/%s/%s_%s_%s_%sT0000Z_%03d.json.gz", args[0], p[0], p[1], p[2], strings.Join(p[3:], ""), i), "{}")
				}
			},
			// send QUEUE BODY...
			"send": func(ts *testscript.TestScript, _ bool, args []string) {
				for _, body := range args[1:] {
					_, err := queues.SendMessage(t.Context(), &sqs.SendMessageInput{QueueUrl: new(urlOf(ts, args[0])), MessageBody: &body})
					ts.Check(err)
				}
			},
			// take QUEUE prints the bodies that are in sight.
			"take": func(ts *testscript.TestScript, _ bool, args []string) {
				out := ts.Stdout()
				for more := true; more; {
					got, err := queues.ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{QueueUrl: new(urlOf(ts, args[0])), MaxNumberOfMessages: 10, VisibilityTimeout: 600})
					ts.Check(err)
					more = len(got.Messages) > 0
					for i := range got.Messages {
						_, err := fmt.Fprintln(out, *got.Messages[i].Body)
						ts.Check(err)
					}
				}
			},
		},
	})
}

func queueFault(name string) standin.Layer {
	var batches atomic.Int64
	return func(call standin.Call, send standin.Send) standin.Reply {
		switch name + " " + call.Operation {
		case "denied SendMessage":
			return standin.Refuse("AccessDenied")(call, send)
		case "poison SendMessage": // what is replayed is at once a dead letter again
			url := gjson.GetBytes(call.Body, "QueueUrl").Str
			call.Body = bytes.Replace(call.Body, []byte(url), []byte(url+"-dlq"), 1)
		case "cut SendMessageBatch":
			if batches.Add(1) > 10 {
				return standin.Refuse("AccessDenied")(call, send)
			}
		case "partial SendMessageBatch":
			var batch struct {
				URL     string              `json:"QueueUrl"`
				Entries []map[string]string `json:"Entries"`
			}
			if json.Unmarshal(call.Body, &batch) == nil && len(batch.Entries) > 1 {
				failed := map[string]any{"Id": batch.Entries[0]["Id"], "Code": "InternalError", "SenderFault": false}
				batch.Entries = slices.Delete(batch.Entries, 0, 1)
				call.Body = standin.JSON(http.StatusOK, batch).Body
				send(call)
				return standin.JSON(http.StatusOK, map[string]any{"Failed": []any{failed}})
			}
		}
		return send(call)
	}
}
