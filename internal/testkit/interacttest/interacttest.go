// Package interacttest plays Slack's part: it builds the signed requests that a function URL passes on.
package interacttest

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/testkit/slacktest"
)

// Secret is the signing secret of test deployments.
const Secret = "test"

// A Body is a request's form-encoded body.
type Body string

// Signed gives the request as Slack would have signed it at a time.
func (b Body) Signed(secret string, at time.Time) events.LambdaFunctionURLRequest {
	timestamp := strconv.FormatInt(at.Unix(), 10)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("v0:" + timestamp + ":" + string(b)))
	r := events.LambdaFunctionURLRequest{
		Body: b.Encoded(), IsBase64Encoded: true,
		Headers: map[string]string{"x-slack-request-timestamp": timestamp, "x-slack-signature": "v0=" + hex.EncodeToString(mac.Sum(nil))},
	}
	r.RequestContext.HTTP.Method = http.MethodPost
	return r
}

// Encoded gives the body as Lambda passes a form.
func (b Body) Encoded() string { return base64.StdEncoding.EncodeToString([]byte(b)) }

// Command is /driftledger, followed by text.
func Command(text string) Body {
	return Body(url.Values{"command": {"/driftledger"}, "text": {text}, "user_id": {"UANYONE"}}.Encode())
}

// Press is a user's press of a button.
func Press(server *slacktest.Server, user string, b slacktest.Button) Body {
	return payload(`{"type":"block_actions","user":{"id":%q},"trigger_id":%q,"response_url":%q,"actions":[{"type":"button","action_id":%q,"value":%q}]}`,
		user, rand.Text(), server.ResponseURL(), b.Action, b.Value)
}

// Submit is a user's submission of a form. An input with no answer keeps what the form proposed.
func Submit(user string, form slacktest.Form, answers map[string]string) Body {
	var values []string
	for _, input := range gjson.Get(form.View, `blocks.#(type=="input")#`).Array() {
		name, element := input.Get("block_id").Str, input.Get("element")
		shape, proposed := `{"value":%q}`, "initial_value"
		switch element.Get("type").Str {
		case "datepicker":
			shape, proposed = `{"selected_date":%q}`, "initial_date"
		case "radio_buttons":
			shape, proposed = `{"selected_option":{"value":%q}}`, "initial_option.value"
		}
		answer := fmt.Sprintf(shape, cmp.Or(answers[name], element.Get(proposed).Str))
		values = append(values, fmt.Sprintf(`%q:{%q:%s}`, name, element.Get("action_id").Str, answer))
	}
	return payload(`{"type":"view_submission","user":{"id":%q},"view":{"callback_id":%q,"private_metadata":%q,"state":{"values":{%s}}}}`,
		user, form.ID, form.Metadata, strings.Join(values, ","))
}

func payload(format string, args ...any) Body {
	return Body(url.Values{"payload": {fmt.Sprintf(format, args...)}}.Encode())
}
