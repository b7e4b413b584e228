// Package plan reads the output of terraform show -json for a plan, and says what it proves.
// A plan holds secrets, so each change is reduced to its settings as it is read.
package plan

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotPlan matches every refusal of a file's content, other than for a limit.
var ErrNotPlan = errors.New("not the JSON of a Terraform plan")

const fix = "run `terraform plan -out=tfplan`, and give the output of `terraform show -json tfplan`"

// The ways in which a plan proves nothing.
const (
	Errored     Inconclusive = "planning failed"
	Partial     Inconclusive = "it leaves resources out, as with -target, -exclude or deferred changes"
	RefreshOnly Inconclusive = "it compares no resource with the code, as with -refresh-only"
	DestroysAll Inconclusive = "it destroys everything, as with -destroy"
	Undated     Inconclusive = "it has no timestamp, so it may be older than any change"
)

// Read reads one plan of a state, as a stream. Unless at is zero, it replaces the plan's timestamp.
func Read(in io.Reader, state string, at time.Time) (Plan, error) {
	doc, err := decode(in)
	if err != nil {
		return Plan{}, err
	}
	if err := doc.checkKind(); err != nil {
		return Plan{}, err
	}
	if err := doc.checkScope(); err != nil {
		return Plan{}, err
	}
	if at.IsZero() && doc.Timestamp != "" {
		if at, err = ParseTime(doc.Timestamp); err != nil {
			return Plan{}, fmt.Errorf("%w: its timestamp %.40q is not like 2026-12-01T09:30:00Z", ErrNotPlan, doc.Timestamp)
		}
	}
	if at.IsZero() {
		return Plan{}, Undated
	}
	return doc.observe(state, at.UTC()), nil
}

// ParseTime reads a plan's time, in UTC unless it has an offset.
func ParseTime(text string) (time.Time, error) {
	text = strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text)), " UTC")
	text = strings.ReplaceAll(strings.Replace(text, " ", "T", 1), " ", "")
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"Z07:00", "Z0700", ""} {
			if at, err := time.Parse(time.DateOnly+clock+zone, text); err == nil {
				return at, nil
			}
		}
	}
	return time.Time{}, errors.New("use a time such as 2026-12-01T09:30:00Z")
}

func decode(in io.Reader) (*document, error) {
	text := bufio.NewReader(transform.NewReader(&sized{in: in}, unicode.BOMOverride(transform.Nop)))
	switch start, err := text.Peek(2); {
	case errors.Is(err, io.EOF) && len(start) == 0:
		return nil, fmt.Errorf("%w: it is empty; %s", ErrNotPlan, fix)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case string(start) == "PK":
		return nil, fmt.Errorf("%w: it is a binary plan or another zip file; give the output of `terraform show -json` for it", ErrNotPlan)
	}
	var doc document
	source := &shallow{in: text}
	err := json.UnmarshalRead(source, &doc, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		return &doc, nil
	}
	// The library's own messages may quote a value.
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
	meaning, misshapen := errors.AsType[*json.SemanticError](err)
	switch {
	case source.err != nil:
		return nil, source.err
	case doc.Level != "":
		return nil, fmt.Errorf("%w: it is the log of `terraform plan -json`; %s", ErrNotPlan, fix)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%w: it is cut short; %s", ErrNotPlan, fix)
	case malformed:
		return nil, fmt.Errorf("%w: invalid JSON at byte %d; %s", ErrNotPlan, syntax.ByteOffset, fix)
	case misshapen:
		return nil, fmt.Errorf("%w: an unexpected value at byte %d; %s", ErrNotPlan, meaning.ByteOffset, fix)
	}
	return nil, err
}

func (d *document) checkKind() error {
	planned := d.PlannedValues != nil || d.Changes != nil || d.Errored
	switch {
	case !planned && (d.Values != nil || d.Lineage != ""):
		return fmt.Errorf("%w: it is a state; %s", ErrNotPlan, fix)
	case !planned || d.FormatVersion == "":
		return fmt.Errorf("%w: it has no format_version with planned values; %s", ErrNotPlan, fix)
	case !strings.HasPrefix(d.FormatVersion, "0.") && !strings.HasPrefix(d.FormatVersion, "1."):
		return fmt.Errorf("%w: format_version %.20q is newer than this program", ErrNotPlan, d.FormatVersion)
	}
	return nil
}

// checkScope infers the plan's mode, which its JSON does not state.
func (d *document) checkScope() error {
	covered, survivors, deletions := map[string]bool{}, 0, 0
	for c := range managed(d.Changes) {
		covered[c.Address], covered[c.PreviousAddress] = true, true
		switch {
		case c.After != nil || c.does("create"):
			survivors++
		case c.does("delete"):
			deletions++
		}
	}
	// OpenTofu, and Terraform before 1.8, do not say whether a plan is complete.
	omits := !d.PriorState.Values.Root.within(covered)
	switch {
	case d.Errored:
		return Errored
	case d.Complete != nil && !*d.Complete:
		return Partial
	case len(covered) == 0 && (omits || len(d.Drift) > 0):
		return RefreshOnly
	case deletions > 0 && survivors == 0:
		return DestroysAll
	case omits:
		return Partial
	}
	return nil
}
