//go:build integration

package integration

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/driftledger/driftledger/internal/testkit/policy"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// unseen gives, by function or person, the allowed actions that a run need not show in use, and why.
// Those under "" hold for all.
var unseen = map[string]map[string]string{
	"": {
		"logs:CreateLogStream": byLambda, "logs:PutLogEvents": byLambda,
		"dynamodb:DescribeTable": "only the first function to open a new table checks its layout",
	},
	"ingest": {
		"sqs:ReceiveMessage": byMapping, "sqs:DeleteMessage": byMapping, "sqs:GetQueueAttributes": byMapping, "kms:Decrypt": byS3,
		"dynamodb:DeleteItem": "a late record can move or withdraw a finding",
	},
	"index": {
		"sqs:ReceiveMessage": byMapping, "sqs:DeleteMessage": byMapping, "sqs:GetQueueAttributes": byMapping, "kms:Decrypt": byS3,
		"dynamodb:DeleteItem": "a late state can move or withdraw a finding",
		"s3:ListBucket":       "it lists a state's code, and without it S3 calls a missing state forbidden",
	},
	"notify": {
		"dynamodb:DescribeStream": byMapping, "dynamodb:GetRecords": byMapping, "dynamodb:GetShardIterator": byMapping,
		"dynamodb:ListStreams": byMapping, "sqs:SendMessage": byMapping,
		"dynamodb:BatchWriteItem": "it keeps the alerts that it holds back",
		"lambda:InvokeFunction":   "it invokes itself for a webhook or Teams, which only the fault run has",
	},
	"jobs":      {"kms:Decrypt": byS3},
	trailReader: {"kms:Decrypt": byS3},
	"inspect": {
		"sqs:ReceiveMessage": byMapping, "sqs:DeleteMessage": byMapping, "sqs:GetQueueAttributes": byMapping, "kms:Decrypt": byS3,
		"dynamodb:DescribeStream": byMapping, "dynamodb:GetRecords": byMapping, "dynamodb:GetShardIterator": byMapping,
		"dynamodb:ListStreams": byMapping,
		"dynamodb:DeleteItem":  "a reading can move or withdraw a finding",
	},
	"interact": {
		"dynamodb:DeleteItem": "a decision finishes the work of an interrupted writer, which can move a finding",
	},
	auditor: {
		"s3:ListBucket": byHand, "s3:ListBucketVersions": byHand, "s3:GetObjectVersion": byHand, "s3:GetObjectRetention": byHand,
	},
}

const (
	byLambda  = "Lambda writes the log"
	byMapping = "the event source mapping polls, and keeps what failed"
	byHand    = "an auditor reads the locked seals with the AWS CLI"
	byS3      = "S3 decrypts for the caller"
)

// A callLog holds what each function has asked of AWS.
type callLog struct {
	mu       sync.Mutex
	requests map[string]map[policy.Request]bool
	unknown  []error
}

// trailReader is the role under which the functions read the trail.
const trailReader = "trail-reader"

// of records the calls of one function. Of those that it makes under another role, it keeps the trail's.
func (l *callLog) of(function string) standin.Layer {
	return func(call standin.Call, send standin.Send) standin.Reply {
		switch {
		case call.Request.Header.Get("X-Amz-Security-Token") == "":
			l.add(function, call)
		case strings.HasPrefix(call.Request.URL.Path, "/"+trailBucket):
			l.add(trailReader, call)
		}
		return send(call)
	}
}

func (l *callLog) add(function string, call standin.Call) {
	requests, err := policy.Account{ID: self.Account, Region: self.Region}.Requests(call)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.unknown = append(l.unknown, err)
	}
	if l.requests == nil {
		l.requests = map[string]map[policy.Request]bool{}
	}
	if l.requests[function] == nil {
		l.requests[function] = map[policy.Request]bool{}
	}
	for _, request := range requests {
		l.requests[function][request] = true
	}
}

func (h *hub) policiesFitTheCallsMade(t *testing.T) {
	h.calls.mu.Lock()
	defer h.calls.mu.Unlock()
	for _, err := range h.calls.unknown {
		t.Error(err)
	}
	for _, function := range h.state.All("aws_lambda_function") {
		name := function.Get("function_name").Str
		part := strings.TrimPrefix(name, self.Name+"-")
		t.Run(part, func(t *testing.T) { wantFit(t, part, h.policyOf(t, function.Get("role").Str), h.requestsOf(name)) })
	}
	t.Run(auditor, func(t *testing.T) {
		role := h.state.One(t, "aws_iam_role", "name", self.Name+"-auditor")
		wantFit(t, auditor, h.policyOf(t, role.Get("arn").Str), h.requestsOf(auditor))
	})
	t.Run(trailReader, func(t *testing.T) {
		role := h.state.One(t, "aws_iam_role", "name", trailReader)
		wantFit(t, trailReader, h.policyOf(t, role.Get("arn").Str), h.requestsOf(trailReader))
	})
	t.Run(exporter, func(t *testing.T) {
		p, err := policy.Parse(h.state.One(t, "aws_iam_policy", "name", exporter).Get("policy").Str)
		check(t, err)
		wantFit(t, exporter, p, h.requestsOf(exporter))
	})
}

// wantFit compares a caller's policy with its requests, both ways.
func wantFit(t *testing.T, caller string, p policy.Policy, requests []policy.Request) {
	t.Helper()
	denied, unused := p.Compare(requests)
	for _, request := range denied {
		t.Errorf("called, but not allowed: %+v", request)
	}
	for _, action := range unused {
		if unseen[""][action] == "" && unseen[caller][action] == "" {
			t.Errorf("allowed, but never called: %s", action)
		}
	}
	_, allowed := p.Compare(nil)
	for action := range unseen[caller] {
		if !slices.Contains(allowed, action) {
			t.Errorf("%s has a reason in unseen, but is not allowed", action)
		}
	}
}

// requestsOf names things as IAM sees them: a secret with its suffix, and a key for its alias.
func (h *hub) requestsOf(caller string) []policy.Request {
	requests := slices.Collect(maps.Keys(h.calls.requests[caller]))
	for _, secret := range h.state.All("aws_secretsmanager_secret") {
		for i, request := range requests {
			if strings.HasSuffix(request.Resource, ":secret:"+secret.Get("name").Str) {
				requests[i].Resource = secret.Get("arn").Str
			}
		}
	}
	for _, alias := range h.state.All("aws_kms_alias") {
		for i, request := range requests {
			if request.Resource == alias.Get("arn").Str {
				requests[i].Resource = alias.Get("target_key_arn").Str
			}
		}
	}
	return requests
}

func (h *hub) policyOf(t *testing.T, roleARN string) policy.Policy {
	t.Helper()
	role := h.state.One(t, "aws_iam_role", "arn", roleARN).Get("name").Str
	if attached := h.state.Where("aws_iam_role_policy_attachment", "role", role); len(attached) > 0 {
		t.Fatalf("role %s has a managed policy, which this test cannot read", role)
	}
	var documents []string
	for _, inline := range h.state.Where("aws_iam_role_policy", "role", role) {
		documents = append(documents, inline.Get("policy").Str)
	}
	p, err := policy.Parse(documents...)
	check(t, err)
	return p
}
