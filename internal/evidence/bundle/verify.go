package bundle

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/evidence/seal"
)

// clockSkew is how far the clock of an export may be behind that of a sealer.
const clockSkew = time.Hour

// Contents counts what a bundle's sealed entries hold, and says what they lack.
type Contents struct {
	Entries, Decisions int
	// Changes leaves out the failed attempts, as the page and the digest do.
	Changes, Failed int
	// Gaps counts the times in which records were not read, or not logged.
	Gaps int
	// Unread means that no record of the period was read. That is no gap unless an account is known that should have had some.
	Unread bool
	// UnreadStates are the manifest's.
	UnreadStates []string
}

func (c *Contents) countGaps(all gathered) {
	c.Gaps, c.Unread = len(all.gaps), len(all.known.Watches)+c.Changes+c.Failed == 0
}

func (c *Contents) countChange(text jsontext.Value) {
	if effect.Effect(gjson.GetBytes(text, "effect").Str) == effect.Failed {
		c.Failed++
	} else {
		c.Changes++
	}
}

// Proof is what Verify established.
type Proof struct {
	Contents
	Seals []seal.Signed
	// Whole is false for a format in which only the changes and decisions follow from the entries.
	Whole    bool
	Findings int
}

// Verify checks that a trusted key vouches for the bundle, that it holds exactly the entries that
// its seals cover in its period, and that its lists and tables follow from the entries.
// It stops at the first fault. Signatures come first, so that a stranger's zip is never unpacked whole.
func (b *Bundle) Verify(ctx context.Context, trusted ...seal.PublicKey) (*Proof, error) {
	seals, err := b.chain(trusted)
	if err != nil {
		return nil, err
	}
	proof := &Proof{Seals: seals}
	gatherer, err := newGatherer(b.Manifest.Period)
	if err != nil {
		return nil, err
	}
	proof.Contents, err = b.checkEntries(ctx, seals, gatherer)
	if err != nil {
		return nil, err
	}
	proof.UnreadStates = b.Manifest.UnreadStates
	for _, name := range slices.Sorted(maps.Keys(b.Manifest.Files)) {
		if name == entriesFile || name == changesFile || name == decisionsFile {
			continue
		}
		r := b.read(name)
		_, err := io.Copy(io.Discard, input.Bounded(r, b.Manifest.Files[name].Size))
		if errors.Is(err, input.ErrTooLarge) {
			err = altered(name)
		}
		if err := cmp.Or(err, b.finish(r), ctx.Err()); err != nil {
			return nil, err
		}
	}
	// A sealed verdict names its configuration by hash, which binds the text too.
	if _, err := b.configurations(); err != nil {
		return nil, err
	}
	if b.Manifest.Version >= firstWithFindings {
		if err := b.checkGathered(proof, gatherer); err != nil {
			return nil, err
		}
		proof.Whole = true
	}
	if err := b.checkTables(ctx); err != nil {
		return nil, err
	}
	return proof, nil
}

// chain gives the seals, once they and the manifest are known to come from a trusted key.
func (b *Bundle) chain(trusted []seal.PublicKey) ([]seal.Signed, error) {
	key := b.Manifest.Key
	if err := key.VerifyDocument(purpose, b.manifest, b.signature); err != nil {
		return nil, fmt.Errorf("%s or %s was altered: %w", manifestFile, signatureFile, err)
	}
	var seals []seal.Signed
	var unread error
	for s, err := range decoded[seal.Signed](b, sealsFile) {
		unread = err
		if err == nil {
			if s.Number != len(seals)+1 {
				return nil, fmt.Errorf("%s: seal %d is missing: line %[2]d holds seal %d", sealsFile, len(seals)+1, s.Number)
			}
			seals = append(seals, *s)
		}
	}
	if _, differs := errors.AsType[altered](unread); unread != nil && !differs {
		return nil, unread
	}
	if head := b.Manifest.Head.Number; len(seals) < max(head, 1) {
		return nil, fmt.Errorf("%s: seal %d is missing: the manifest says that the last is seal %d", sealsFile, len(seals)+1, head)
	}
	if err := seal.VerifyChain(seals, trusted...); err != nil {
		return nil, fmt.Errorf("%s: %w", sealsFile, err)
	}
	if headOf(seals) != b.Manifest.Head {
		return nil, fmt.Errorf("%s does not end with the seal that the manifest names", sealsFile)
	}
	if want := seals[len(seals)-1].Successor(); key != want {
		return nil, fmt.Errorf("the manifest was signed by key %s, but the seals are now kept by key %s", key.ID(), want.ID())
	}
	return seals, unread
}

func (b *Bundle) checkEntries(ctx context.Context, seals []seal.Signed, gatherer *gatherer) (Contents, error) {
	entries, changes, decisions := b.lines(entriesFile), &expected{lines: b.lines(changesFile)}, &expected{lines: b.lines(decisionsFile)}
	checker := seal.NewChecker(seals, b.Manifest.Period.Since, b.Manifest.Period.Until)
	var held Contents
	derive := deriver{decision: decisions.match, change: func(text jsontext.Value) error {
		held.countChange(text)
		return changes.match(text)
	}}
	if b.Manifest.Version >= firstWithAnswers {
		derive.answers = new(answers)
	}
	if b.Manifest.Version >= firstWithFindings {
		derive.gatherer = gatherer
	}
	// An edited entry also disagrees with its line of changes.jsonl, but only the end of its day
	// shows which of the two is false. So the entries have the first word.
	var mismatch error
	for {
		line, more, err := entries.next()
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Contents{}, err
		}
		if !more {
			break
		}
		e, err := checkLine(checker, line)
		if err != nil {
			return Contents{}, entries.fault(err)
		}
		if mismatch == nil {
			mismatch = derive.add(e)
		}
	}
	if err := checker.Finish(); err != nil {
		return Contents{}, fmt.Errorf("%s: %w", entriesFile, err)
	}
	if mismatch != nil {
		return Contents{}, mismatch
	}
	err := cmp.Or(derive.flush(), changes.end(), decisions.end(), b.finish(entries.reader), b.finish(changes.reader), b.finish(decisions.reader))
	held.Entries, held.Decisions = entries.number-1, decisions.matched
	return held, err
}

// checkGathered checks the files that a gatherer gives, and counts the findings and gaps in the proof.
func (b *Bundle) checkGathered(proof *Proof, g *gatherer) error {
	seals := proof.Seals
	// The time of the export decides which exceptions have expired, and which days are gaps.
	if last := seals[len(seals)-1]; b.Manifest.ExportedAt.Before(last.Time.Add(-clockSkew)) {
		return fmt.Errorf("%s is dated before seal %d, which it names", manifestFile, last.Number)
	}
	for _, hash := range slices.Sorted(maps.Keys(g.uses)) {
		if b.files[configurationFile(hash)] == nil {
			return fmt.Errorf("%q is missing: a sealed verdict or decision was reached under it", configurationFile(hash))
		}
	}
	configs, err := b.configurations()
	if err != nil {
		return err
	}
	configs = slices.DeleteFunc(configs, func(cfg *config.Config) bool { return cfg.Hash != b.Manifest.Configuration && cfg.Hash != g.lastUsed })
	all := g.result(seals, b.Manifest.ExportedAt, configs...)
	for _, l := range all.lists() {
		if err := b.checkList(l); err != nil {
			return err
		}
	}
	proof.Findings = len(all.findings)
	proof.countGaps(all)
	return nil
}

func (b *Bundle) checkList(l list) error {
	if b.files[l.name] == nil {
		return fmt.Errorf("%q is missing from the zip", l.name)
	}
	file := &expected{lines: b.lines(l.name)}
	for _, value := range l.lines {
		var line bytes.Buffer
		if err := writeLine(&line, value); err != nil {
			return err
		}
		want, err := seal.Canonical(line.Bytes())
		if err := cmp.Or(err, file.match(want)); err != nil {
			return err
		}
	}
	return cmp.Or(file.end(), b.finish(file.reader))
}

func checkLine(checker *seal.Checker, line []byte) (entry, error) {
	number, body, err := splitLine(line)
	if err != nil {
		return entry{}, err
	}
	e, err := parseEntry(body)
	if err != nil {
		return e, err
	}
	return e, checker.Add(seal.Entry{Kind: e.Kind, Day: e.Day, Order: e.Order, Seal: number, Body: body})
}

// expected is a file whose lines must be, as JSON values, those that the entries give.
type expected struct {
	*lines
	matched int
}

func (x *expected) match(want jsontext.Value) error {
	line, more, err := x.next()
	if err != nil {
		return err
	}
	if !more {
		return x.fault(fmt.Errorf("the file ends, but %s is sealed and was omitted", describe(want)))
	}
	got, err := seal.Canonical(line)
	switch {
	case err != nil:
		return x.fault(err)
	case bytes.Equal(got, want):
		x.matched++
		return nil
	case describe(got) == describe(want):
		return x.fault(fmt.Errorf("%s was edited: %s differs from its sealed entry", describe(want), difference(got, want)))
	}
	return x.fault(fmt.Errorf("a line was omitted, added or moved: the sealed entries put %s here, not %s", describe(want), describe(got)))
}

func (x *expected) end() error {
	line, more, err := x.next()
	if more {
		return x.fault(fmt.Errorf("a line was added: the sealed entries end before %s", describe(line)))
	}
	return err
}

// describe names a line of any of the lists.
func describe(value []byte) string {
	if verb := gjson.GetBytes(value, "verb"); verb.Exists() {
		return fmt.Sprintf("the decision %.40q on %.40q", verb.Str, gjson.GetBytes(value, "finding").Str)
	}
	for _, by := range []struct{ field, what string }{
		{"event_id", "event"}, {"id", "finding"}, {"finding", "an exception to"}, {"arn", "an exclusion of"},
		{"account", "a gap of account"}, {"config_hash", "configuration"},
	} {
		if name := gjson.GetBytes(value, by.field); name.Exists() {
			return fmt.Sprintf("%s %.100q", by.what, name.Str)
		}
	}
	return fmt.Sprintf("%.40q", value)
}

// difference names the first field in which two canonical objects differ.
func difference(got, want []byte) string {
	a, b := gjson.ParseBytes(got).Map(), gjson.ParseBytes(want).Map()
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(b))) {
		if a[name].Raw != b[name].Raw {
			return fmt.Sprintf("%.40q", name)
		}
	}
	return "it"
}
