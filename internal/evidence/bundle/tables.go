package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
)

// tables makes a bundle's CSV files from its JSON Lines. Export writes what it gives, and Verify expects it.
type tables struct {
	read func(file string) io.Reader
	// config gives the accounts' names and the deadlines.
	config *config.Config
	// end is that of the period, or the time of the export if that came first.
	end time.Time
}

func newTables(m Manifest, cfg *config.Config, read func(file string) io.Reader) (tables, error) {
	_, end, err := m.Period.Times()
	if m.ExportedAt.Before(end) {
		end = m.ExportedAt.Add(time.Second) // it is rounded down
	}
	return tables{read, cfg, end}, err
}

// table is one CSV file. It has a row for each line of its source.
type table struct {
	name, source string
	header       []string
	rows         func(ctx context.Context, add func([]string) error) error
}

func (t tables) all() []table {
	return []table{
		{changesTable, changesFile, append(export.ChangeFields(), "account_name"), t.changeRows},
		{findingsTable, findingsFile, append(export.FindingFields(), "account_name", "status_at_period_end", "due_at", "hours_to_close", "deadline"), t.findingRows},
		{decisionsTable, decisionsFile, []string{
			"at", "verb", "by", "name_from", "identity", "via", "reason", "finding", "severity", "account", "account_name", "resource",
			"exception_owner", "exception_scope", "exception_until", "link", "config_hash", "event_id",
		}, t.decisionRows},
	}
}

func (t table) write(ctx context.Context, w io.Writer) error {
	sheet, err := export.NewExcelSheet(w, t.header)
	if err != nil {
		return err
	}
	return cmp.Or(t.rows(ctx, func(row []string) error { return sheet.Add([][]string{row}) }), sheet.Flush())
}

// each visits the values of a file of JSON Lines.
func each[T any](ctx context.Context, t tables, file string, visit func(*T) error) error {
	for decoder := jsontext.NewDecoder(t.read(file)); ; {
		value := new(T)
		err := json.UnmarshalDecode(decoder, value)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read %s: %w", file, err)
		}
		if err := cmp.Or(visit(value), ctx.Err()); err != nil {
			return err
		}
	}
}

func (t tables) changeRows(ctx context.Context, add func([]string) error) error {
	return each(ctx, t, changesFile, func(c *judge.Change) error {
		return add(append(export.ChangeRecord(c), t.config.AccountName(c.Account)))
	})
}

// outcomes visits each finding, with how it stood at the end.
func (t tables) outcomes(ctx context.Context, visit func(*finding.Finding, export.Outcome) error) error {
	return each(ctx, t, findingsFile, func(f *finding.Finding) error {
		return visit(f, export.OutcomeOf(f, t.config.Deadline(config.Level(f.Severity.String())), t.end))
	})
}

func (t tables) findingRows(ctx context.Context, add func([]string) error) error {
	return t.outcomes(ctx, func(f *finding.Finding, o export.Outcome) error {
		hours := ""
		if o.Status == finding.Reconciled {
			hours = strconv.FormatFloat(o.Took.Hours(), 'f', 2, 64)
		}
		return add(append(export.FindingRecords(f)[0],
			t.config.AccountName(f.Resource.Account), string(o.Status), export.Instant(o.Due), hours, string(o.Timeliness)))
	})
}

func (t tables) decisionRows(ctx context.Context, add func([]string) error) error {
	type subject struct{ severity, account, resource string }
	subjects := map[string]subject{}
	err := each(ctx, t, findingsFile, func(f *finding.Finding) error {
		r := f.Resource
		subjects[f.ID] = subject{f.Severity.String(), r.Account, cmp.Or(r.Address, r.ARN, r.ID)}
		return nil
	})
	if err != nil {
		return err
	}
	return each(ctx, t, decisionsFile, func(d *finding.Decision) error {
		of, owner := subjects[d.Finding], d.Owner
		if d.Verb == finding.RequestException {
			owner = cmp.Or(owner, d.By)
		}
		return add([]string{
			export.Instant(d.At), string(d.Verb), d.By, nameFrom(d), d.Identity, d.Via, d.Reason,
			d.Finding, of.severity, of.account, t.config.AccountName(of.account), of.resource,
			owner, string(d.Scope), export.Instant(d.Until), d.Link, d.Config, d.EventID,
		})
	})
}

// nameFrom says what vouches for the name on a decision.
func nameFrom(d *finding.Decision) string {
	if d.Typed() {
		return "typed"
	}
	return d.Via
}

// Configuration gives the one that the bundle takes accounts' names and deadlines from. Format 1 names none.
func (b *Bundle) Configuration() (*config.Config, error) {
	if b.Manifest.Version < firstWithTables {
		return config.Default(), nil
	}
	name := configurationFile(b.Manifest.Configuration)
	text, err := b.document(name)
	if err != nil {
		return nil, err
	}
	return config.Parse(name, text)
}

// checkTables expects that every file is known to be the manifest's, and the JSON Lines to follow from the entries.
func (b *Bundle) checkTables(ctx context.Context) error {
	if b.Manifest.Version < firstWithTables {
		return nil
	}
	cfg, err := b.Configuration()
	if err != nil {
		return err
	}
	t, err := newTables(b.Manifest, cfg, func(file string) io.Reader { return b.read(file) })
	if err != nil {
		return err
	}
	for _, table := range t.all() {
		want := newFingerprint()
		if err := table.write(ctx, want); err != nil {
			return err
		}
		if want.file() != b.Manifest.Files[table.name] {
			return fmt.Errorf("%s is missing or was edited: it is not the table that %s gives", table.name, table.source)
		}
	}
	return nil
}
