package bucketrole_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/driftledger/driftledger/internal/adapter/aws/bucketrole"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func TestEachBucketIsReadUnderItsOwnRole(t *testing.T) {
	var calls []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
		key, _, _ := strings.Cut(credential, "/")
		reply := "<ListBucketResult/>"
		if role := r.FormValue("RoleArn"); role != "" {
			calls = append(calls, key+" assumes "+role)
			reply = "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>" + role + "</AccessKeyId><SecretAccessKey>s</SecretAccessKey>" +
				"<SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>"
		} else {
			calls = append(calls, key+" reads "+strings.Split(r.URL.Path, "/")[1])
		}
		if _, err := fmt.Fprint(w, reply); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()

	client := bucketrole.Roles{"trail": "auditor", "states": "reader"}.S3((&standin.Cloud{URL: server.URL}).Config())
	for _, bucket := range []string{"trail", "states", "hub"} {
		_, listErr := client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: &bucket})
		_, headErr := client.HeadObject(t.Context(), &s3.HeadObjectInput{Bucket: &bucket, Key: new("key")})
		if listErr != nil || headErr != nil {
			t.Fatal(listErr, headErr)
		}
	}
	want := []string{
		"test assumes auditor", "auditor reads trail", "auditor reads trail",
		"test assumes reader", "reader reads states", "reader reads states",
		"test reads hub", "test reads hub",
	}
	if !slices.Equal(calls, want) {
		t.Errorf("got %q", calls)
	}
}
