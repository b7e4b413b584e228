package effect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

var (
	refusalKey = memo.Pattern(`(?i)^(failed|unsuccessful|unprocessed)|(errors|errorset|errorentries|failures|failurestatuses)$` +
		`|^invalid(parameters|labels|answers|executions)$`)
	refusalKeys memo.Table[bool]

	// creationKey marks a reply that describes one resource. Its errors are that resource's, not the call's.
	creationKey = memo.Pattern(`(?i)^creat(e|ed|ion)(at|time|date)$`)
)

// Refusals reports whether a top-level key of a batch call's response lists the items that it did not apply.
func Refusals(key string) bool { return refusalKeys.Get(key, refusalKey().MatchString) }

// Applied gives a record's request without the items that its response refuses. A request that was
// refused altogether is given whole, since a failed call is described by what it would have done.
func Applied(r *cloudtrail.Record) []byte {
	request, response := []byte(r.Request), body(r.Response)
	if !readReply(response).refusals {
		return request
	}
	b := readBatch(response)
	for _, list := range lists(body(request)) {
		rest, named := b.rest(list.Array())
		if named && len(rest) > 0 {
			request = bytes.Replace(request, []byte(list.Raw), []byte("["+strings.Join(rest, ",")+"]"), 1)
		}
	}
	return request
}

// batch is what a successful reply says of the items of its call.
type batch struct {
	refused  int             // how many refusals it lists
	mentions map[string]bool // the keys and values in those
	// listsApplied means that it has a list for what went through, and applied is the length of that.
	listsApplied bool
	applied      int
}

func readBatch(response gjson.Result) batch {
	b := batch{mentions: map[string]bool{}}
	for key, value := range response.ForEach {
		switch {
		case creationKey().MatchString(key.Str):
			return batch{}
		case strings.HasSuffix(key.Str, "Metadata"): // of the HTTP exchange
		case Refusals(key.Str) && value.Type == gjson.JSON:
			b.refused += length(value)
			b.mention(value)
		case value.Type == gjson.JSON, value.Raw == `""` && strings.HasSuffix(key.Str, "Set"): // EC2's empty list
			b.listsApplied = true
			b.applied += length(value)
		}
	}
	return b
}

func (b batch) mention(refusals gjson.Result) {
	for _, key := range refusals.Get("@keys").Array() {
		b.mentions[key.Str] = true
	}
	for _, value := range scalars(refusals) {
		b.mentions[value] = true
		if strings.HasPrefix(value, "arn:") { // the request may have given only its name
			b.mentions[value[strings.LastIndexByte(value, '/')+1:]] = true
		}
	}
	delete(b.mentions, "")
}

// refusesAll reports whether nothing that a request asked for went through. It believes the reply's
// own list of what did, then the items that the refusals name, and last their number.
func (b batch) refusesAll(request gjson.Result) bool {
	if b.refused == 0 || b.listsApplied {
		return b.refused > 0 && b.applied == 0
	}
	longest, anyNamed := 0, false
	for _, list := range lists(request) {
		items := list.Array()
		rest, named := b.rest(items)
		if named && len(rest) > 0 {
			return false
		}
		longest, anyNamed = max(longest, len(items)), anyNamed || named
	}
	return anyNamed || b.refused >= longest
}

// rest gives the JSON of the items that were not refused, and reports whether the refusals name any
// item. Only a value that no other item has can name one.
func (b batch) rest(items []gjson.Result) (rest []string, named bool) {
	values, holders := make([][]string, len(items)), map[string]int{}
	for i, item := range items {
		values[i] = slices.Compact(slices.Sorted(slices.Values(scalars(item))))
		for _, value := range values[i] {
			holders[value]++
		}
	}
	for i, item := range items {
		mentioned := slices.ContainsFunc(values[i], func(value string) bool { return b.mentions[value] && holders[value] == 1 })
		named = named || mentioned
		if !mentioned || b.refusesPartOf(item) {
			rest = append(rest, item.Raw)
		}
	}
	return rest, named
}

// refusesPartOf is true of an item with a list of its own, such as accounts, of which only some were refused.
func (b batch) refusesPartOf(item gjson.Result) bool {
	mentioned := func(value gjson.Result) bool { return b.mentions[value.Str] }
	return slices.ContainsFunc(lists(item), func(list gjson.Result) bool {
		values := list.Array()
		unmentioned := len(slices.DeleteFunc(slices.Clone(values), mentioned))
		return unmentioned > 0 && unmentioned < len(values)
	})
}

// lists gives the lists among an object's members, other than of tags.
func lists(object gjson.Result) []gjson.Result {
	var found []gjson.Result
	for key, value := range object.ForEach {
		if list := unwrapped(value); list.IsArray() && !strings.HasPrefix(strings.ToLower(key.Str), "tag") {
			found = append(found, list)
		}
	}
	return found
}

// unwrapped takes a list out of the "item" or "items" that EC2 wraps it in.
func unwrapped(value gjson.Result) gjson.Result {
	for _, wrapper := range []string{"items", "item"} {
		if inner := value.Get(wrapper); inner.Exists() {
			return inner
		}
	}
	return value
}

// length counts the entries of a list or a map.
func length(value gjson.Result) int {
	switch inner := unwrapped(value); {
	case value.Type != gjson.JSON:
		return 0
	case inner.Raw != value.Raw, inner.IsArray():
		return len(inner.Array())
	}
	return len(value.Map())
}

// scalars gives the strings and numbers at any depth of a value.
func scalars(value gjson.Result) []string {
	switch value.Type {
	case gjson.String, gjson.Number:
		return []string{value.String()}
	case gjson.JSON:
		var all []string
		for key, inner := range value.ForEach {
			if key.Str != "tag" || inner.Type != gjson.Number { // EC2 numbers the items of a list so
				all = append(all, scalars(inner)...)
			}
		}
		return all
	default:
		return nil
	}
}
