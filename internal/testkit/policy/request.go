package policy

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// A Request is one thing that IAM is asked to allow. A call makes one or more.
type Request struct {
	Action, Resource string
	Prefix           string // s3:prefix, of a listing
	Partition        string // dynamodb:LeadingKeys, of a put
}

// Account is where calls that give only a name are made.
type Account struct{ ID, Region string }

func (a Account) arn(service, resource string) string {
	return fmt.Sprintf("arn:aws:%s:%s:%s:%s", service, a.Region, a.ID, resource)
}

// Requests gives what IAM checks for a call. A call that it does not know is an error, so that
// none passes unseen.
func (a Account) Requests(call standin.Call) (requests []Request, err error) {
	body := gjson.ParseBytes(call.Body)
	switch call.Service {
	case "dynamodb":
		requests = a.dynamoDB(call.Operation, body)
	case "s3":
		requests = s3(call.Request)
	case "sqs":
		action := "sqs:" + strings.TrimSuffix(call.Operation, "Batch")
		requests = []Request{{Action: action, Resource: a.arn("sqs", path.Base(body.Get("QueueUrl").Str))}}
	case "kms":
		key := body.Get("KeyId").Str
		if !strings.HasPrefix(key, "arn:") {
			key = a.arn("kms", key)
		}
		requests = []Request{{Action: "kms:" + call.Operation, Resource: key}}
	case "lambda":
		if function, ok := strings.CutSuffix(call.Request.URL.Path, "/invocations"); ok {
			requests = []Request{{Action: "lambda:InvokeFunction", Resource: path.Base(function)}}
		}
	case "sts":
		if form, err := url.ParseQuery(string(call.Body)); err == nil && form.Has("RoleArn") {
			requests = []Request{{Action: "sts:" + form.Get("Action"), Resource: form.Get("RoleArn")}}
		}
	case "tagging": // signed under one name, and authorised under another
		requests = []Request{{Action: "tag:" + call.Operation, Resource: "*"}}
	case "secretsmanager":
		secret := body.Get("SecretId").Str
		if !strings.HasPrefix(secret, "arn:") {
			secret = a.arn("secretsmanager", "secret:"+secret)
		}
		requests = []Request{{Action: "secretsmanager:" + call.Operation, Resource: secret}}
	}
	if len(requests) == 0 {
		return nil, fmt.Errorf("no IAM action is known for %s %s (%s %s): add it to internal/testkit/policy",
			call.Service, call.Operation, call.Request.Method, call.Request.URL)
	}
	return requests, nil
}

func (a Account) dynamoDB(operation string, body gjson.Result) (requests []Request) {
	add := func(action, table string, input gjson.Result) {
		requests = append(requests, Request{
			Action: "dynamodb:" + action, Resource: a.arn("dynamodb", "table/"+table), Partition: input.Get("Item.pk.S").Str,
		})
	}
	switch {
	case body.Get("TransactItems").Exists(): // authorised as its parts
		for _, item := range body.Get("TransactItems").Array() {
			for kind, part := range item.Map() {
				add(kind+"Item", part.Get("TableName").Str, part)
			}
		}
	case body.Get("RequestItems").Exists():
		for table := range body.Get("RequestItems").Map() {
			add(operation, table, body)
		}
	case body.Get("IndexName").Exists():
		add(operation, body.Get("TableName").Str+"/index/"+body.Get("IndexName").Str, body)
	default:
		add(operation, body.Get("TableName").Str, body)
	}
	return requests
}

// s3 reads a request that names its bucket in the path.
func s3(r *http.Request) []Request {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	query, arn := r.URL.Query(), "arn:aws:s3:::"+bucket
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	object := key != "" && (r.Method == http.MethodHead || query.Get("x-id") == "GetObject")
	switch {
	case object && query.Has("versionId"):
		return []Request{{Action: "s3:GetObjectVersion", Resource: arn + "/" + key}}
	case object:
		return []Request{{Action: "s3:GetObject", Resource: arn + "/" + key}}
	case query.Get("x-id") == "PutObject":
		return []Request{{Action: "s3:PutObject", Resource: arn + "/" + key}}
	case reads && query.Has("versions"):
		return []Request{{Action: "s3:ListBucketVersions", Resource: arn, Prefix: query.Get("prefix")}}
	case reads && query.Has("list-type"), r.Method == http.MethodHead:
		return []Request{{Action: "s3:ListBucket", Resource: arn, Prefix: query.Get("prefix")}}
	}
	return nil
}
