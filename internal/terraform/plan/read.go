// Package plan reads the output of terraform show -json for a plan, and says what it proves.
// A plan holds secrets, so each change is reduced to its settings as it is read.
package plan

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/terraform"
)

// ErrNotPlan matches every refusal of a file's content, other than for a limit.
var ErrNotPlan = errors.New("not the JSON of a Terraform plan")

// A plan has the limits of a state.
var (
	ErrTooLarge = fmt.Errorf("the plan is over the limit of %d MiB", terraform.MaxSize>>20)
	ErrTooDeep  = fmt.Errorf("the plan nests deeper than the limit of %d", terraform.MaxNesting)
)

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
	if at.IsZero() {
		at, err = doc.time()
		if err != nil {
			return Plan{}, err
		}
	}
	if at.IsZero() {
		return Plan{}, Undated
	}
	return doc.observe(state, at.UTC()), nil
}

// time is zero if the plan has no timestamp.
func (d *document) time() (time.Time, error) {
	if d.Timestamp == "" {
		return time.Time{}, nil
	}
	at, err := ParseTime(d.Timestamp)
	if err != nil {
		return at, fmt.Errorf("%w: its timestamp %.40q is not like 2026-12-01T09:30:00Z", ErrNotPlan, d.Timestamp)
	}
	return at, nil
}

// ParseTime reads a plan's time, in UTC unless it has an offset.
func ParseTime(text string) (time.Time, error) {
	at, _, err := input.ParseTime(text)
	if err != nil {
		return at, errors.New("use a time such as 2026-12-01T09:30:00Z")
	}
	return at, nil
}

func decode(in io.Reader) (*document, error) {
	text := terraform.JSON(in)
	switch start, err := text.Peek(2); {
	case errors.Is(err, io.EOF) && len(start) == 0:
		return nil, fmt.Errorf("%w: it is empty; %s", ErrNotPlan, fix)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, readError(err)
	case string(start) == "\x1f\x8b":
		return nil, fmt.Errorf("%w: it is compressed; pipe it through `gzip -dc`, and give - as the file", ErrNotPlan)
	case string(start) == "PK":
		return nil, fmt.Errorf("%w: it is a binary plan or another zip file; give the output of `terraform show -json` for it", ErrNotPlan)
	}
	var doc document
	err := json.UnmarshalRead(text, &doc, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		return &doc, nil
	}
	// The library's own messages may quote a value.
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
	meaning, misshapen := errors.AsType[*json.SemanticError](err)
	switch {
	case !malformed && !misshapen, errors.Is(err, input.ErrTooLarge), errors.Is(err, input.ErrTooDeep):
		return nil, readError(err)
	case doc.Level != "":
		return nil, fmt.Errorf("%w: it is the log of `terraform plan -json`; %s", ErrNotPlan, fix)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%w: it is cut short; %s", ErrNotPlan, fix)
	case malformed:
		return nil, fmt.Errorf("%w: invalid JSON at byte %d; %s", ErrNotPlan, syntax.ByteOffset, fix)
	}
	return nil, fmt.Errorf("%w: an unexpected value at byte %d; %s", ErrNotPlan, meaning.ByteOffset, fix)
}

// readError names the limit that was passed, if that is why reading failed.
func readError(err error) error {
	switch {
	case errors.Is(err, input.ErrTooLarge):
		return ErrTooLarge
	case errors.Is(err, input.ErrTooDeep):
		return ErrTooDeep
	}
	return err
}

func (d *document) checkKind() error {
	planned := d.PlannedValues != nil || d.Changes != nil || d.Errored
	switch {
	case !planned && (d.Values != nil || d.Lineage != ""):
		return fmt.Errorf("%w: it is a state; %s", ErrNotPlan, fix)
	case !planned || d.FormatVersion == "":
		return fmt.Errorf("%w: it has no format_version with planned values; %s", ErrNotPlan, fix)
	case !terraform.KnownFormat(d.FormatVersion):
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
