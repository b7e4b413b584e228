package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/evidence/seal"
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
}

// deriver turns entries, in their order, into the lines of changes.jsonl and decisions.jsonl.
// Export writes what it gives, and Verify expects it.
type deriver struct {
	change, decision func(jsontext.Value) error
	last             jsontext.Value // a change that the next entry may still amend
	place            string
	moved            map[string]bool
}

func parseEntry(body []byte) (e entry, err error) {
	err = json.Unmarshal(body, &e, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return e, err
}

func (d *deriver) add(e entry) error {
	switch e.Kind {
	case seal.Decision:
		return d.decision(e.Decision)
	case seal.Change, seal.Amendment:
		return d.revise(e)
	default:
		return errors.New("an entry is neither a change, an amendment nor a decision")
	}
}

// revise takes an entry whose order is TIME-ID.SEQ. The last at one TIME-ID is the change as it stands.
func (d *deriver) revise(e entry) error {
	place := strings.TrimSuffix(e.Order, path.Ext(e.Order))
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
	return d.change(last)
}
