// Package webhook sends the events of findings as JSON, signed as the Standard Webhooks specification says.
package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/adapter/endpoint"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/outbox"
)

// shortestKey is the specification's least, in bytes.
const shortestKey = 24

// Keys are the signing secrets. There are two while one replaces another.
type Keys [][]byte

// ParseKeys reads secrets that are apart by white space. Its error can follow the name of whatever held them.
func ParseKeys(text string) (Keys, error) {
	var keys Keys
	for secret := range strings.FieldsSeq(text) {
		encoded, prefixed := strings.CutPrefix(secret, "whsec_")
		key, err := base64.StdEncoding.DecodeString(encoded)
		if !prefixed || err != nil || len(key) < shortestKey {
			return nil, fmt.Errorf("must be whsec_ and then at least %d random bytes in base64, as from `echo whsec_$(openssl rand -base64 32)`", shortestKey)
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, errors.New("is empty")
	}
	return keys, nil
}

func (keys Keys) sign(id, timestamp string, body []byte) string {
	signatures := make([]string, len(keys))
	for i, key := range keys {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(id + "." + timestamp + "."))
		mac.Write(body)
		signatures[i] = "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	return strings.Join(signatures, " ")
}

// Client is a notify.EventSink.
type Client struct {
	Endpoint *endpoint.Endpoint
	Keys     Keys
	Config   *config.Config // for the accounts' names
	Now      func() time.Time
}

// Send posts one event.
func (c *Client) Send(ctx context.Context, e *outbox.Event) error {
	return c.post(ctx, payload{Version: version, ID: "msg_" + e.ID, Type: string(e.Type), Timestamp: e.Time, Data: dataOf(e, c.Config)})
}

// Test posts an event that is of no finding.
func (c *Client) Test(ctx context.Context) error {
	return c.post(ctx, payload{Version: version, ID: "msg_" + rand.Text(), Type: "test", Timestamp: c.Now().UTC()})
}

func (c *Client) post(ctx context.Context, p payload) error {
	body, err := json.Marshal(p, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return fmt.Errorf("write event %s: %w", p.ID, err)
	}
	timestamp := strconv.FormatInt(c.Now().Unix(), 10)
	header := http.Header{}
	header.Set("webhook-id", p.ID)
	header.Set("webhook-timestamp", timestamp)
	header.Set("webhook-signature", c.Keys.sign(p.ID, timestamp, body))
	return c.Endpoint.Post(ctx, header, body)
}
