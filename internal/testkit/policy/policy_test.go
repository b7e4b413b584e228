package policy_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/driftledger/driftledger/internal/testkit/policy"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func TestCallsAreComparedBothWays(t *testing.T) {
	p, err := policy.Parse(`{"Statement": [
		{"Effect": "Allow", "Action": ["dynamodb:PutItem", "dynamodb:Query"], "Resource": "arn:aws:dynamodb:r:1:table/t"},
		{"Effect": "Allow", "Action": "s3:GetObject", "Resource": ["arn:aws:s3:::b/logs/*"]},
		{"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws:s3:::b", "Condition": {"StringLike": {"s3:prefix": "logs/*"}}}]}`)
	if err != nil {
		t.Fatal(err)
	}
	get := func(target string) standin.Call {
		return standin.Call{Service: "s3", Request: httptest.NewRequest(http.MethodGet, target, http.NoBody)}
	}
	var requests []policy.Request
	for _, call := range []standin.Call{
		{Service: "dynamodb", Operation: "TransactWriteItems", Body: []byte(`{"TransactItems": [{"Put": {"TableName": "t"}}, {"Delete": {"TableName": "t"}}]}`)},
		{Service: "dynamodb", Operation: "Query", Body: []byte(`{"TableName": "t", "IndexName": "i"}`)},
		get("/b/logs/a?x-id=GetObject"), get("/b/logs/a?x-id=GetObject&versionId=1"), get("/b/other?x-id=GetObject"),
		get("/b?list-type=2&prefix=logs/a"), get("/b?list-type=2&prefix=other/"),
	} {
		made, err := policy.Account{ID: "1", Region: "r"}.Requests(call)
		if err != nil {
			t.Fatal(err)
		}
		requests = append(requests, made...)
	}
	denied, unused := p.Compare(requests)
	want := []policy.Request{
		{Action: "dynamodb:DeleteItem", Resource: "arn:aws:dynamodb:r:1:table/t"},
		{Action: "dynamodb:Query", Resource: "arn:aws:dynamodb:r:1:table/t/index/i"},
		{Action: "s3:GetObjectVersion", Resource: "arn:aws:s3:::b/logs/a"},
		{Action: "s3:GetObject", Resource: "arn:aws:s3:::b/other"},
		{Action: "s3:ListBucket", Resource: "arn:aws:s3:::b", Prefix: "other/"},
	}
	if !slices.Equal(denied, want) || !slices.Equal(unused, []string{"dynamodb:Query"}) {
		t.Errorf("denied %v, unused %v", denied, unused)
	}
	if _, err := (policy.Account{}).Requests(get("/b?acl")); err == nil {
		t.Error("an unknown call passed")
	}
}

func TestWhatCannotBeJudgedIsRefused(t *testing.T) {
	for _, statement := range []string{
		`{"Effect": "Allow", "Action": "s3:Get*", "Resource": "*"}`,
		`{"Effect": "Allow", "NotAction": "s3:GetObject", "Resource": "*"}`,
		`{"Effect": "Deny", "Action": "s3:GetObject", "Resource": "*"}`,
	} {
		if _, err := policy.Parse(`{"Statement": ` + statement + `}`); err == nil {
			t.Errorf("accepted %s", statement)
		}
	}
}

func TestAPutIsJudgedByItsPartition(t *testing.T) {
	p, err := policy.Parse(`{"Statement": {"Effect": "Allow", "Action": "dynamodb:PutItem", "Resource": "*",
		"Condition": {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["sealed#*"]}}}}`)
	if err != nil {
		t.Fatal(err)
	}
	requests, err := policy.Account{}.Requests(standin.Call{Service: "dynamodb", Body: []byte(`{"TransactItems": [
		{"Put": {"Item": {"pk": {"S": "sealed#1"}}}}, {"Put": {"Item": {"pk": {"S": "change#1"}}}}]}`)})
	if err != nil {
		t.Fatal(err)
	}
	if denied, _ := p.Compare(requests); len(denied) != 1 || denied[0].Partition != "change#1" {
		t.Errorf("denied %v, want only the put of the change", denied)
	}
}
