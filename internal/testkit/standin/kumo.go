package standin

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/sivchari/kumo"
)

// Starting a server rewires services that all of kumo's servers share, so there is only one.
var sharedKumo = sync.OnceValue(kumo.NewServer)

// AWS gives kumo, which runs in this process. It is quick, and accepts some requests that AWS refuses.
func AWS(testing.TB) *Cloud { return &Cloud{URL: sharedKumo().URL, isKumo: true} }

// plainKeyConditions takes the brackets off a query's test of its partition key. The meaning is the
// same, but with them kumo parses the whole condition again for every item of the table.
type plainKeyConditions struct{ next http.RoundTripper }

func (p plainKeyConditions) RoundTrip(r *http.Request) (*http.Response, error) {
	if !strings.HasSuffix(r.Header.Get("X-Amz-Target"), ".Query") {
		return p.next.RoundTrip(r)
	}
	body, err := io.ReadAll(r.Body)
	if err := errors.Join(err, r.Body.Close()); err != nil {
		return nil, err
	}
	body = bytes.Replace(body, []byte(`"KeyConditionExpression":"(#0 = :0)`), []byte(`"KeyConditionExpression":"#0 = :0`), 1)
	plain := r.Clone(r.Context())
	plain.Body, plain.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return p.next.RoundTrip(plain)
}
