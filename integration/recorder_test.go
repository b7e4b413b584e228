//go:build integration

package integration

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// An apiCall is a write that Terraform made, with its fields named as CloudTrail names them.
type apiCall struct {
	service, name, region string
	request, response     fields
	time                  time.Time
}

type fields = map[string]any

// record gives the call as CloudTrail would log it.
func (c apiCall) record(t *testing.T, by story.Caller, invokedBy, account string, at time.Time) string {
	t.Helper()
	encode := func(v any) jsontext.Value {
		text, err := json.Marshal(v)
		check(t, err)
		return text
	}
	r := by.Call(at.UTC().Truncate(time.Second), c.service, c.name, string(encode(c.request)), string(encode(c.response)))
	r.ID, r.Region, r.Identity.InvokedBy = rand.Text(), c.region, invokedBy
	return strings.ReplaceAll(string(encode(r)), story.Account, account)
}

// A callRecorder plays CloudTrail's part during the apply, for the calls that are signed with the deployer's key.
type callRecorder struct {
	t     *testing.T
	mu    sync.Mutex
	calls []apiCall
}

var (
	deployerRegion = regexp.MustCompile(`Credential=test/\d+/([^/]+)/`)
	readName       = regexp.MustCompile(`^(Describe|Get|List)`)
)

func (r *callRecorder) layer(call standin.Call, send standin.Send) standin.Reply {
	reply := send(call)
	signed := deployerRegion.FindStringSubmatch(call.Request.Header.Get("Authorization"))
	if signed == nil || call.Request.Method == http.MethodGet || call.Request.Method == http.MethodHead || reply.Status >= http.StatusMultipleChoices {
		return reply
	}
	c := apiCall{service: call.Service, name: call.Operation, region: signed[1], request: fieldsOf(call.Body), response: fieldsOf(reply.Body), time: time.Now()}
	switch {
	case call.Operation == "PutObject": // a data event
		return reply
	case strings.Contains(call.Request.Header.Get("Content-Type"), "x-www-form-urlencoded"):
		c.readForm(string(call.Body))
	case c.name == "":
		c.readRoute(call.Request.URL)
	}
	if c.name == "" {
		r.t.Errorf("no name is known for %s %s: add it to routes", call.Request.Method, call.Request.URL)
	}
	if !readName.MatchString(c.name) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.calls = append(r.calls, c)
	}
	return reply
}

func (c *apiCall) readForm(body string) {
	form, _ := url.ParseQuery(body) // one that is broken has no name, which is reported
	c.name = form.Get("Action")
	for key := range form {
		if key != "Action" && key != "Version" {
			c.request[lowerFirst(key)] = form.Get(key)
		}
	}
}

// routes names the calls that are known only by their URL. Each group is a field of the request.
var routes = map[string]string{
	`/functions/?$`:                                      "CreateFunction20150331",
	`/event-source-mappings/?$`:                          "CreateEventSourceMapping20150331",
	`/functions/(?<functionName>.+)/aliases$`:            "CreateAlias20150331",
	`/functions/(?<functionName>.+)/policy$`:             "AddPermission20150331v2",
	`/functions/(?<functionName>.+)/url$`:                "CreateFunctionUrlConfig",
	`/functions/(?<functionName>.+)/event-invoke-config`: "PutFunctionEventInvokeConfig",
	`^/schedules/(?<name>.+)$`:                           "CreateSchedule",
	`^/(?<bucketName>[^/?]+)$`:                           "CreateBucket",
	`^/(?<bucketName>[^/]+)\?lifecycle`:                  "PutBucketLifecycle",
	`^/(?<bucketName>[^/]+)\?notification`:               "PutBucketNotification",
	`^/(?<bucketName>[^/]+)\?object-lock`:                "PutObjectLockConfiguration",
	`^/(?<bucketName>[^/]+)\?publicAccessBlock`:          "PutBucketPublicAccessBlock",
	`^/(?<bucketName>[^/]+)\?versioning`:                 "PutBucketVersioning",
}

func (c *apiCall) readRoute(u *url.URL) {
	for route, name := range routes {
		pattern := regexp.MustCompile(route)
		match := pattern.FindStringSubmatch(strings.TrimSuffix(u.Path+"?"+u.RawQuery, "?"))
		if match == nil {
			continue
		}
		c.name = name
		for i, field := range pattern.SubexpNames()[1:] {
			c.request[field] = match[i+1]
		}
	}
	delete(c.request, "code") // a function's zip
}

// fieldsOf gives no fields for a body that is not JSON.
func fieldsOf(body []byte) fields {
	var given fields
	if json.Unmarshal(body, &given) != nil {
		return fields{}
	}
	return rename(given).(fields)
}

func rename(value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = rename(value[i])
		}
	case fields:
		renamed := fields{}
		for key, member := range value {
			if key != "Attributes" && key != "Variables" { // their keys are data
				member = rename(member)
			}
			renamed[lowerFirst(key)] = member
		}
		return renamed
	}
	return value
}

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }
