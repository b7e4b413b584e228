package awsclient_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func TestABucketInAnotherRegionIsFoundOnce(t *testing.T) {
	var refusals atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/s3/") {
			refusals.Add(1)
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			w.WriteHeader(http.StatusMovedPermanently)
		}
	}))
	defer server.Close()

	client := awsclient.S3((&standin.Cloud{URL: server.URL}).Config())
	for range 2 {
		object, err := client.GetObject(t.Context(), &s3.GetObjectInput{Bucket: new("states"), Key: new("app.tfstate")})
		if err != nil {
			t.Fatal(err)
		}
		if err := object.Body.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if refusals.Load() != 1 {
		t.Errorf("S3 refused %d calls", refusals.Load())
	}
}
