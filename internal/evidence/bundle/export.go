package bundle

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/evidence/bundle/overview"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/modules"
)

// Source is what Export reads of a ledger.
type Source interface {
	Seals(ctx context.Context) ([]seal.Signed, error)
	SealedEntries(ctx context.Context, firstDay, lastDay string) iter.Seq2[seal.Entry, error]
	Configuration(ctx context.Context, hash string) (text []byte, found bool, err error)
	Coverage(ctx context.Context, since time.Time) ([]coverage.Snapshot, error)
	StatesLacking(ctx context.Context) ([]string, error)
}

// SourceOf gives a ledger as a Source.
func SourceOf(l *ledger.Ledger) Source { return ledgerSource{l, seal.LogOf(l)} }

type ledgerSource struct {
	*ledger.Ledger
	seal.Log
}

func (s ledgerSource) Configuration(ctx context.Context, hash string) ([]byte, bool, error) {
	return ingest.Configuration(ctx, s.Ledger, hash)
}

func (s ledgerSource) Coverage(ctx context.Context, since time.Time) ([]coverage.Snapshot, error) {
	return coverage.Snapshots(ctx, s.Ledger, since)
}

// Options says what to export.
type Options struct {
	Period Period
	// Signer holds the key that the chain of seals expects next.
	Signer seal.Signer
	Now    time.Time
	// Config gives the accounts' names and the deadlines. If it is nil or blank, that of the period's last change does.
	Config *config.Config
	// Modules gives the page its figures of modules. It may be nil. It is called after the check
	// against the seals, which can say where a ledger is damaged.
	Modules func(context.Context) (*modules.Report, error)
	// Page writes index.html.
	Page func(io.Writer, *overview.Overview) error
	// TempDir holds the files that wait for their turn in the zip. Empty means the system's.
	TempDir string
}

// Export writes a bundle of what is sealed, in one pass that also checks the source against its
// seals. After an error, what was written is no zip, and is to be thrown away.
func Export(ctx context.Context, w io.Writer, source Source, o Options) (Contents, error) {
	gatherer, err := newGatherer(o.Period)
	if err != nil {
		return Contents{}, err
	}
	x := &exporter{Options: o, source: source, out: newPacker(w, o.Now), gatherer: gatherer, lastUsed: config.Default()}
	for _, step := range []func(context.Context) error{x.addSeals, x.addEntries, x.addConfigurations, x.chooseConfiguration, x.addLists, x.addTables, x.noteUnreadStates, x.addPage, x.addManifest} {
		err = step(ctx)
		if err != nil {
			break
		}
	}
	for _, s := range x.spools {
		err = errors.Join(err, s.discard())
	}
	return x.receipt, err
}

type exporter struct {
	Options
	source Source
	out    *packer
	spools map[string]*spool

	seals    []seal.Signed
	facts    overview.Facts
	tables   tables
	gatherer *gatherer
	lastUsed *config.Config // that of the last verdict, or an empty one
	receipt  Contents
}

func disagreement(err error) error {
	return fmt.Errorf("the ledger disagrees with its seals: %w\n`driftledger evidence audit` checks all of it", err)
}

func (x *exporter) addSeals(ctx context.Context) (err error) {
	x.seals, err = x.source.Seals(ctx)
	if err != nil {
		return err
	}
	if len(x.seals) == 0 {
		return errors.New("the ledger holds nothing to prove; `driftledger scan INPUT` records changes, and `driftledger evidence seal` seals them")
	}
	if err := seal.MayExtend(x.seals, x.Signer.Public()); err != nil {
		return err
	}
	// The signer may have just been handed the chain, and have signed no seal yet.
	if err := seal.VerifyChain(x.seals, x.seals[len(x.seals)-1].PublicKey); err != nil {
		return disagreement(err)
	}
	err = x.out.add(sealsFile, func(w io.Writer) error {
		for _, s := range x.seals {
			if err := writeLine(w, s); err != nil {
				return err
			}
		}
		return nil
	})
	if x.out.files[sealsFile].Size > maxSeals {
		return fmt.Errorf("the chain of seals is larger than a bundle's limit of %d MiB", maxSeals>>20)
	}
	return err
}

// addAlong adds a file whose writing also fills the spools of some others, and then those.
func (x *exporter) addAlong(name string, others []string, write func(io.Writer) error) error {
	if x.spools == nil {
		x.spools = map[string]*spool{}
	}
	for _, other := range others {
		s, err := newSpool(x.TempDir)
		if err != nil {
			return fmt.Errorf("make room for %s: %w", other, err)
		}
		x.spools[other] = s
	}
	if err := x.out.add(name, write); err != nil {
		return err
	}
	for _, other := range others {
		if err := x.out.add(other, x.spools[other].copyTo); err != nil {
			return fmt.Errorf("write %s: %w", other, err)
		}
	}
	return nil
}

func (x *exporter) addEntries(ctx context.Context) error {
	return x.addAlong(entriesFile, []string{changesFile, decisionsFile}, func(w io.Writer) error {
		return x.copyEntries(ctx, w, deriver{decision: x.addDecision, change: x.addChange, answers: new(answers), gatherer: x.gatherer})
	})
}

func (x *exporter) copyEntries(ctx context.Context, w io.Writer, derive deriver) error {
	checker := seal.NewChecker(x.seals, x.Period.Since, x.Period.Until)
	for sealed, err := range x.source.SealedEntries(ctx, x.Period.Since, x.Period.Until) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if sealed.Seal > len(x.seals) {
			continue // sealed since the export began
		}
		e, err := parseEntry(sealed.Body)
		if err := cmp.Or(err, checker.Add(sealed)); err != nil {
			return disagreement(err)
		}
		if _, err := (boundedLines{w}).Write(joinLine(sealed)); err != nil {
			return err
		}
		if err := derive.add(e); err != nil {
			return err
		}
		x.receipt.Entries++
		if e.Kind == seal.Amendment {
			x.facts.Amendments++
		}
	}
	if err := checker.Finish(); err != nil {
		return disagreement(err)
	}
	return derive.flush()
}

func (x *exporter) addChange(text jsontext.Value) error {
	change := new(judge.Change)
	if err := json.Unmarshal(text, change); err != nil {
		return fmt.Errorf("read %s: %w", describe(text), err)
	}
	x.receipt.countChange(text)
	x.facts.AddChange(change)
	return writeLine(x.spools[changesFile], change)
}

func (x *exporter) addDecision(text jsontext.Value) error {
	x.receipt.Decisions++
	return writeLine(x.spools[decisionsFile], text)
}

func (x *exporter) addConfigurations(ctx context.Context) error {
	for _, hash := range slices.Sorted(maps.Keys(x.gatherer.uses)) {
		if _, err := hex.DecodeString(hash); err != nil {
			return fmt.Errorf("a verdict names its configuration %q, which is not a hash", hash)
		}
		text, found, err := x.source.Configuration(ctx, hash)
		if err != nil {
			return err
		}
		if !found {
			return disagreement(fmt.Errorf("it lacks configuration %s, which a sealed verdict or decision was reached under", hash))
		}
		cfg, err := config.Parse(configurationFile(hash), text)
		if err != nil || cfg.Hash != hash {
			return disagreement(fmt.Errorf("configuration %s was edited: its text no longer has that hash", hash))
		}
		if hash == x.gatherer.lastUsed {
			x.lastUsed = cfg
		}
		if err := x.out.addText(configurationFile(hash), text); err != nil {
			return err
		}
	}
	return nil
}

// chooseConfiguration settles which one the tables use, and sees that the bundle holds it.
func (x *exporter) chooseConfiguration(context.Context) error {
	if x.Config == nil || x.Config.Blank {
		x.Config = x.lastUsed
	}
	name := configurationFile(x.Config.Hash)
	if _, held := x.out.files[name]; held {
		return nil
	}
	return x.out.addText(name, []byte(x.Config.Text))
}

// addLists adds the files that follow from all the entries together.
func (x *exporter) addLists(context.Context) error {
	all := x.gatherer.result(x.seals, x.manifest().ExportedAt, x.Config, x.lastUsed)
	x.receipt.countGaps(all)
	x.facts.Watched, x.facts.Gaps, x.facts.Unread = all.known, all.gaps, x.receipt.Unread
	for _, use := range all.configurations {
		x.facts.AddConfiguration(*use)
	}
	for _, moved := range all.reclassified {
		x.facts.AddReclassified(moved)
	}
	for _, l := range all.lists() {
		// By way of a spool, from which the tables read it again.
		s, err := newSpool(x.TempDir)
		if err != nil {
			return fmt.Errorf("make room for %s: %w", l.name, err)
		}
		x.spools[l.name] = s
		for _, line := range l.lines {
			if err := writeLine(s, line); err != nil {
				return err
			}
		}
		if err := x.out.add(l.name, s.copyTo); err != nil {
			return fmt.Errorf("write %s: %w", l.name, err)
		}
	}
	return nil
}

func (x *exporter) addTables(ctx context.Context) (err error) {
	x.tables, err = newTables(x.manifest(), x.Config, func(file string) io.Reader { return x.spools[file].reader() })
	if err != nil {
		return err
	}
	for _, t := range x.tables.all() {
		if err := x.out.add(t.name, func(w io.Writer) error { return t.write(ctx, w) }); err != nil {
			return err
		}
	}
	return nil
}

func (x *exporter) noteUnreadStates(ctx context.Context) (err error) {
	x.receipt.UnreadStates, err = x.source.StatesLacking(ctx)
	x.facts.UnreadStates = x.receipt.UnreadStates
	return err
}

func (x *exporter) manifest() Manifest {
	return Manifest{
		Version: Version, Period: x.Period, ExportedAt: x.Now.UTC().Truncate(time.Second), Configuration: x.Config.Hash,
		UnreadStates: x.receipt.UnreadStates, Key: x.Signer.Public(), Head: headOf(x.seals), Files: x.out.files,
	}
}

func (x *exporter) addManifest(ctx context.Context) error {
	manifest, err := json.Marshal(x.manifest(), json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return fmt.Errorf("write %s: %w", manifestFile, err)
	}
	signature, err := seal.SignDocument(ctx, x.Signer, purpose, manifest)
	if err != nil {
		return err
	}
	return cmp.Or(x.out.addText(manifestFile, manifest), x.out.addText(signatureFile, signature), x.out.zip.Close())
}
