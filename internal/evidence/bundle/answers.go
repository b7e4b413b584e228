package bundle

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/trace"
)

// answers holds the last answer about each run of one day. A day's answers come before its changes.
type answers struct {
	day    string
	latest map[trace.Key]*trace.Answer
	size   int
}

// add takes an answer's entry. The first of a day drops those of the day before.
func (a *answers) add(e entry) error {
	if e.Day != a.day || a.latest == nil {
		*a = answers{day: e.Day, latest: map[trace.Key]*trace.Answer{}}
	}
	a.size += len(e.Answer)
	if a.size > maxAnswers {
		return fmt.Errorf("the answers of %s are larger than a bundle's limit of %d MiB a day", e.Day, maxAnswers>>20)
	}
	answer := new(trace.Answer)
	if err := json.Unmarshal(e.Answer, answer, asSealed); err != nil {
		return fmt.Errorf("read answer %.100q: %w", e.Order, err)
	}
	a.latest[answer.Key] = answer
	return nil
}

// join gives a sealed change with its run as `changes` lists it. Its other fields stay as they
// were sealed, whichever release wrote them.
func (a *answers) join(sealed jsontext.Value) (jsontext.Value, error) {
	if origin.Origin(gjson.GetBytes(sealed, "origin").Str) != origin.Pipeline {
		return sealed, nil
	}
	var (
		change judge.Change
		fields map[string]jsontext.Value
	)
	if err := cmp.Or(json.Unmarshal(sealed, &change, asSealed), json.Unmarshal(sealed, &fields, asSealed)); err != nil {
		return nil, fmt.Errorf("read %s: %w", describe(sealed), err)
	}
	var answer *trace.Answer
	if key, named := trace.KeyOf(&change); named {
		answer = a.latest[key]
	}
	run, err := json.Marshal(answer.Onto(&change), asSealed)
	if err != nil {
		return nil, err
	}
	fields["run"] = run
	joined, err := json.Marshal(fields, asSealed)
	if err != nil {
		return nil, err
	}
	return seal.Canonical(joined)
}
