package awsclient_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func TestAFunctionSignsAsItsRole(t *testing.T) {
	headers := make(chan http.Header, 1)
	cloud := standin.AWS(t).Through(t, func(call standin.Call, send standin.Send) standin.Reply {
		headers <- call.Request.Header
		return send(call)
	})
	env := map[string]string{
		"AWS_REGION": "eu-west-1", "AWS_ACCESS_KEY_ID": "ASIAROLE", "AWS_SECRET_ACCESS_KEY": "test", "AWS_SESSION_TOKEN": "token", "AWS_ENDPOINT_URL": cloud.URL,
	}
	cfg, err := awsclient.InLambda(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	if _, err := awsclient.S3(cfg).ListBuckets(t.Context(), &s3.ListBucketsInput{}); err != nil {
		t.Fatal(err)
	}
	sent := <-headers
	if signed := sent.Get("Authorization"); !strings.Contains(signed, "=ASIAROLE/") || !strings.Contains(signed, "/eu-west-1/") || sent.Get("X-Amz-Security-Token") != "token" {
		t.Errorf("the call has the headers %v", sent)
	}

	for _, missing := range []string{"AWS_REGION", "AWS_SECRET_ACCESS_KEY"} {
		partial := maps.Clone(env)
		delete(partial, missing)
		if _, err := awsclient.InLambda(func(name string) string { return partial[name] }); err == nil || !strings.Contains(err.Error(), missing) {
			t.Errorf("with no %s: %v", missing, err)
		}
	}
}
