// Package standin gives tests an AWS on loopback, and ways to make it fail.
//
// A stand-in keeps one state for the whole test process, so each test needs names of its own
// for its tables, buckets and queues: see Name.
package standin

import (
	"context"
	"crypto/rand"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
)

// Region is where every stand-in says that it is.
const Region = "us-east-1"

// Cloud is an endpoint that answers for every AWS service.
type Cloud struct {
	URL    string
	isKumo bool
}

// Name makes a name that no other test has, fit for a bucket, a table or a queue.
func Name(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()) }

// client uses no proxy, and keeps connections enough for concurrent writers.
var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

func (c *Cloud) transport() http.RoundTripper {
	if c.isKumo {
		return plainKeyConditions{client.Transport}
	}
	return client.Transport
}

// Config points SDK clients at the stand-in. It reads nothing from the environment.
func (c *Cloud) Config() aws.Config {
	return aws.Config{
		Region:       Region,
		BaseEndpoint: &c.URL,
		HTTPClient:   awsclient.Steady{HTTPClient: &http.Client{Transport: c.transport()}},
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}, nil
		}),
	}
}

// Env points a process at the stand-in, and away from real credentials and the metadata service.
func (c *Cloud) Env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + c.URL,
		"AWS_REGION=" + Region,
		"AWS_ACCESS_KEY_ID=test",
		"AWS_SECRET_ACCESS_KEY=test",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"CHECKPOINT_DISABLE=1",
	}
}

// Setenv applies Env to this process until the test ends.
func (c *Cloud) Setenv(t testing.TB) {
	t.Helper()
	for _, setting := range c.Env() {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}
