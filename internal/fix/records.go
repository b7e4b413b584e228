package fix

import (
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// recorded yields every value, at any depth, of the finding's requests, the latest first, and then
// of its instances in state, which a refresh may have brought up to date.
func (p *patcher) recorded() iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for _, record := range slices.Backward(p.Records) {
			if !walk(gjson.ParseBytes(record.Request), yield) {
				return
			}
		}
		for _, in := range p.Code.Inputs.State.Instances {
			if slices.Contains(p.others.Except, p.Code.Destination(in.Address)) && !walk(gjson.Parse(in.Values), yield) {
				return
			}
		}
	}
}

func walk(value gjson.Result, yield func(gjson.Result) bool) bool {
	if !yield(value) {
		return false
	}
	if value.Type == gjson.JSON {
		for _, inner := range value.ForEach {
			if !walk(inner, yield) {
				return false
			}
		}
	}
	return true
}

// text gives the text of a value. For a digest, that is whatever in the records has the same one.
func (p *patcher) text(v setting.Value) (string, error) {
	if text, ok := v.Text(); ok {
		return text, nil
	}
	for value := range p.recorded() {
		text := value.String()
		if setting.Of(text) == v && !redact.Hidden(text) {
			return unescaped(text), nil
		}
	}
	return "", errNoValue
}

// unescaped decodes a document that is URL-encoded, as IAM logs some.
func unescaped(text string) string {
	if decoded, err := url.QueryUnescape(text); err == nil && strings.HasPrefix(strings.ToUpper(text), "%7B") {
		return decoded
	}
	return text
}

// list finds in the records the list or the set that has a digest.
func (p *patcher) list(v setting.Value) (cty.Value, error) {
	for value := range p.recorded() {
		if elements := texts(value); value.IsArray() && (setting.OfList(elements) == v || setting.OfSet(elements) == v) {
			return listOf(elements...), nil
		}
	}
	return null, errNoValue
}

// texts gives the elements of a list. EC2 and Route 53 wrap each in an object of one member.
func texts(list gjson.Result) []string {
	var all []string
	for _, element := range list.Array() {
		if members := element.Get("@values").Array(); element.IsObject() && len(members) == 1 {
			element = members[0]
		}
		all = append(all, element.String())
	}
	return all
}

func listOf(elements ...string) cty.Value {
	values := make([]cty.Value, len(elements))
	for i, element := range elements {
		values[i] = cty.StringVal(element)
	}
	return cty.TupleVal(values)
}

// request finds the latest object in the records that has a member with a text.
func (p *patcher) request(name, text string) gjson.Result {
	for value := range p.recorded() {
		if value.IsObject() && value.Get(name).Str == text {
			return value
		}
	}
	return gjson.Result{}
}
