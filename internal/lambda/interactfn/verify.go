package interactfn

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const (
	// longestBody is as Lambda passes it. A press carries its whole message, URL-encoded.
	longestBody  = 1 << 20
	longestCheck = 1 << 10
	maxSkew      = 5 * time.Minute
)

// A rejection is the answer to a request that is not acted on.
type rejection struct {
	status int
	text   string
}

func (r *rejection) Error() string { return r.text }

var (
	errMethod    = &rejection{http.StatusMethodNotAllowed, "only POST is taken"}
	errTooLong   = &rejection{http.StatusRequestEntityTooLarge, "the body is over 1 MiB"}
	errUnsigned  = &rejection{http.StatusUnauthorized, "the request is not signed"}
	errStale     = &rejection{http.StatusUnauthorized, "the timestamp is not within five minutes of now"}
	errForged    = &rejection{http.StatusUnauthorized, "the signature does not match the signing secret"}
	errNotSetUp  = &rejection{http.StatusServiceUnavailable, "the Slack secret has no value yet"}
	errMisshapen = &rejection{http.StatusBadRequest, "this is not a button press, a form or a command"}
)

// A signedRequest is recent and claims to be from Slack. Nothing in its body is read until verify agrees.
type signedRequest struct {
	timestamp, signature string
	body                 []byte
}

// readSigned makes the checks that need no secret. Lambda gives headers' names in lower case.
func readSigned(r request, now time.Time) (signedRequest, error) {
	s := signedRequest{timestamp: r.Headers["x-slack-request-timestamp"], signature: r.Headers["x-slack-signature"]}
	seconds, err := strconv.ParseInt(s.timestamp, 10, 64)
	switch {
	case r.RequestContext.HTTP.Method != http.MethodPost:
		return s, errMethod
	case len(r.Body) > longestBody:
		return s, errTooLong
	case err != nil || s.signature == "":
		return s, errUnsigned
	case seconds < now.Add(-maxSkew).Unix() || seconds > now.Add(maxSkew).Unix():
		return s, errStale
	}
	s.body, err = bodyOf(r)
	if err != nil {
		return s, errMisshapen
	}
	return s, nil
}

func bodyOf(r request) ([]byte, error) {
	if r.IsBase64Encoded {
		return base64.StdEncoding.DecodeString(r.Body)
	}
	return []byte(r.Body), nil
}

// checksCertificate reports whether a request is Slack's test of the URL's certificate. Slack does
// not sign it, and it asks for nothing but an empty answer.
func checksCertificate(r request) bool {
	if len(r.Body) > longestCheck {
		return false
	}
	body, bodyErr := bodyOf(r)
	fields, err := url.ParseQuery(string(body))
	return bodyErr == nil && err == nil && fields.Get("ssl_check") == "1"
}

// verify checks the signature. slack-go's verifier would do, but it reads the machine's clock.
func (s signedRequest) verify(secret string) error {
	if secret == "" { // anyone could sign with that
		return errors.New(`the Slack secret has no "signing_secret": copy it from the app's Basic Information page`)
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(slices.Concat([]byte("v0:"+s.timestamp+":"), s.body))
	if !hmac.Equal([]byte(s.signature), []byte("v0="+hex.EncodeToString(mac.Sum(nil)))) {
		return errForged
	}
	return nil
}
