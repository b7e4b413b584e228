package awsclient

import (
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// Steady keeps a very quick reply from being lost. The SDK closes a request's body as soon as the
// reply starts. If net/http has yet to check that the body is spent, the body's WriteTo then fails,
// the connection is dropped, and the SDK repeats a call that has already taken effect.
type Steady struct{ aws.HTTPClient }

// Do sends the request with a body that has no WriteTo.
func (s Steady) Do(r *http.Request) (*http.Response, error) {
	if r.Body != nil && r.Body != http.NoBody {
		r.Body = struct{ io.ReadCloser }{r.Body}
	}
	return s.HTTPClient.Do(r)
}
