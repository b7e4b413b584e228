package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/ledger"
)

// joinLine gives a line of entries.jsonl. The entry keeps the very bytes that were sealed.
func joinLine(e seal.Entry) []byte {
	return fmt.Appendf(nil, "{\"seal\":%d,\"entry\":%s}\n", e.Seal, e.Body)
}

// splitLine takes only what joinLine gives, so that no unsealed field can ride along.
func splitLine(line []byte) (number int, body []byte, err error) {
	rest, opens := bytes.CutPrefix(line, []byte(`{"seal":`))
	digits, rest, _ := bytes.Cut(rest, []byte(`,"entry":`))
	body, closes := bytes.CutSuffix(rest, []byte("}"))
	number, err = strconv.Atoi(string(digits))
	if err != nil || !opens || !closes {
		return 0, nil, errors.New(`it is not of the form {"seal":NUMBER,"entry":ENTRY}`)
	}
	return number, body, nil
}

// entry is what a bundle needs of a sealed entry's body.
type entry struct {
	Kind     string         `json:"kind"`
	Day      string         `json:"day"`
	Order    string         `json:"order"`
	Change   jsontext.Value `json:"change"`
	Decision jsontext.Value `json:"decision"`
	Answer   jsontext.Value `json:"answer"`

	RecordedAt  time.Time       `json:"recorded_at"`
	Cause       ledger.Cause    `json:"cause"`
	By          ledger.Operator `json:"by"`
	Disposition jsontext.Value  `json:"disposition"`
	Watch       jsontext.Value  `json:"watch"`
	TrailCall   jsontext.Value  `json:"trail_call"`
	Beginning   jsontext.Value  `json:"beginning"`

	body []byte // all of it
}

// deriver turns entries, in their order, into the lines of changes.jsonl and decisions.jsonl.
// Export writes what it gives, and Verify expects it.
type deriver struct {
	change, decision func(jsontext.Value) error
	answers          *answers       // nil for a format that has none
	gatherer         *gatherer      // likewise
	last             jsontext.Value // a change that the next entry may still amend
	place            string
	moved            map[string]bool
}

// asSealed allows in JSON all that a seal does.
var asSealed = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func parseEntry(body []byte) (e entry, err error) {
	err = json.Unmarshal(body, &e, asSealed)
	e.body = body
	return e, err
}

func (d *deriver) add(e entry) error {
	if d.gatherer != nil {
		var before jsontext.Value
		if e.Kind == seal.Amendment && placeOf(e) == d.place {
			before = d.last
		}
		if err := d.gatherer.add(e, before); err != nil {
			return err
		}
	}
	switch {
	case e.Kind == seal.Decision:
		return d.decision(e.Decision)
	case e.Kind == seal.Change || e.Kind == seal.Amendment:
		return d.revise(e)
	case e.Kind == seal.Answer && d.answers != nil:
		// The last change of the day before still needs that day's answers.
		if err := d.flush(); err != nil {
			return err
		}
		return d.answers.add(e)
	case d.gatherer == nil:
		return unknownKind(e)
	}
	return nil
}

func unknownKind(e entry) error {
	return fmt.Errorf("the bundle's format has no entry of the kind %.40q", e.Kind)
}

func placeOf(e entry) string { return strings.TrimSuffix(e.Order, path.Ext(e.Order)) }

// revise takes an entry whose order is TIME-ID.SEQ. The last at one TIME-ID is the change as it stands.
func (d *deriver) revise(e entry) error {
	place := placeOf(e)
	if place != d.place {
		if err := d.flush(); err != nil {
			return err
		}
		_, id, _ := strings.Cut(place, "-")
		if d.moved[id] {
			return nil
		}
		// A second copy of a record can give it an earlier time, never a later one. So an amendment
		// that stands first supersedes its change, which is still to come.
		if e.Kind == seal.Amendment {
			if d.moved == nil {
				d.moved = map[string]bool{}
			}
			d.moved[id] = true
		}
	}
	d.place, d.last = place, e.Change
	return nil
}

// flush gives up the last change, unless it was amended into something that `changes` does not list.
func (d *deriver) flush() error {
	last := d.last
	d.last = nil
	if !effect.Effect(gjson.GetBytes(last, "effect").Str).Stored() {
		return nil
	}
	if d.answers == nil {
		return d.change(last)
	}
	joined, err := d.answers.join(last)
	if err != nil {
		return err
	}
	return d.change(joined)
}
