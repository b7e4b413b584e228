package effect

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// failure says why a call changed nothing, or returns "" if it went through, even in part.
func failure(r *cloudtrail.Record) string {
	request, response := body(r.Request), body(r.Response)
	said := readReply(response)
	code := cmp.Or(r.ErrorCode, said.code)
	switch {
	case strings.Contains(code, "DryRun"), input.Member(request, "dryRun").Bool():
		return "the call was a dry run"
	case code != "":
		return "the call failed with " + code
	case r.ErrorMessage != "", said.exception:
		return "the call returned an error"
	case said.refusals && readBatch(response).refusesAll(request):
		return "the response lists every item of the call as failed"
	}
	return ""
}

// reply holds the signs of failure in a response.
type reply struct {
	code                string
	exception, refusals bool
}

func readReply(response gjson.Result) (r reply) {
	response.ForEach(func(key, value gjson.Result) bool {
		switch {
		case sameKey(key.Str, "errorCode"):
			r.code = cmp.Or(r.code, value.Str)
		case sameKey(key.Str, "__type"):
			r.exception = r.exception || strings.HasSuffix(value.Str, "Exception")
		case sameKey(key.Str, "errored"):
			r.exception = r.exception || value.Bool()
		case Refusals(key.Str):
			r.refusals = true
		}
		return true
	})
	return r
}

// sameKey ignores case, in which services differ.
func sameKey(a, b string) bool { return len(a) == len(b) && strings.EqualFold(a, b) }

// body is a request or a response, out of the one-key wrapper that newer EC2 calls are logged in.
func body(raw []byte) gjson.Result {
	value := cloudtrail.View(raw)
	first, _, _ := strings.Cut(strings.TrimLeft(value.Raw, "{\" \t\r\n"), `"`)
	if (strings.HasSuffix(first, "Request") || strings.HasSuffix(first, "Response")) && first[0] < 'a' {
		if inner := input.Member(value, first); inner.IsObject() && alone(value) {
			return inner
		}
	}
	return value
}

// alone reports whether an object has one member.
func alone(object gjson.Result) bool {
	members := 0
	for range object.ForEach {
		members++
	}
	return members == 1
}
