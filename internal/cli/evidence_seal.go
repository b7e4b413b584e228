package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/ledger"
)

type sealOptions struct {
	store        storeFlags
	key, nextKey string
	format       string
	full         bool
}

func (a *application) evidenceSealCommand() *cobra.Command {
	var o sealOptions
	command := &cobra.Command{
		Use:   "seal --key KEY",
		Short: "Sign all that is new in the ledger",
		Long: `Cover all that no seal covers yet, however old its events are: changes,
amendments, decisions, findings, exclusions, answers of trace, and the record of
what was watched. Each seal is signed, and chained to the one before. Keep a
copy of the latest away from the ledger: audit and verify take it as --earlier.
--format json prints it, even if nothing was new.`,
		Example: `  driftledger evidence seal --key audit.key --format json > seal.json

  # Change keys: the old one hands over, and the new one takes over
  driftledger evidence seal --key audit.key --next-key new.pub
  driftledger evidence seal --key new.key`,
		RunE:              a.action(func(ctx context.Context, _ []string) error { return a.sealLedger(ctx, o) }),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	a.storeFlags(command, &o.store)
	command.Flags().StringVar(&o.key, "key", "", "sign with `KEY`, a .key file or kms:KEY-ID")
	command.Flags().StringVar(&o.nextKey, "next-key", "", "hand over to `KEY`, a .pub file or kms:KEY-ID")
	command.Flags().BoolVar(&o.full, "full", false, "look through the whole ledger, not only what was recorded since the last seal")
	reportFormatFlag(command, &o.format)
	must(command.MarkFlagRequired("key"))
	return command
}

func (a *application) sealLedger(ctx context.Context, o sealOptions) (err error) {
	signer, err := a.signer(ctx, o.key)
	if err != nil {
		return err
	}
	options := seal.Options{Full: o.full}
	if o.nextKey != "" {
		options.Next, err = a.trustedKey(ctx, o.nextKey)
		if err != nil {
			return err
		}
		if options.Next == signer.Public() {
			return errors.New("--next-key is the same key as --key: make a new one with `driftledger evidence keygen`")
		}
	}
	l, err := a.openLedger(ctx, o.store)
	if err != nil {
		return err
	}
	made, err := seal.LogOf(l).Seal(ctx, signer, options)
	if err != nil {
		return err
	}
	if o.format == asJSON {
		return a.printLatestSeal(ctx, l)
	}
	if len(made) == 0 {
		a.out.Print(text.Plain, "", "", "Nothing is new, so no seal was made.")
		return nil
	}
	entries := 0
	for _, s := range made {
		entries += s.Entries()
	}
	a.field("Sealed", countEntries(entries)+" in "+text.Count(len(made), "seal"))
	a.describeSeal(made[len(made)-1])
	return nil
}

func (a *application) printLatestSeal(ctx context.Context, l *ledger.Ledger) error {
	seals, err := seal.LogOf(l).Seals(ctx)
	if err != nil {
		return err
	}
	if len(seals) == 0 {
		return errors.New("the ledger holds nothing to seal: run `driftledger scan` first")
	}
	return export.WriteJSONLine(a.env.Stdout, seals[len(seals)-1])
}

func countEntries(n int) string {
	if n == 1 {
		return "1 entry"
	}
	return humanize.Comma(int64(n)) + " entries"
}

func (a *application) describeSeal(s seal.Signed) {
	a.field("Latest", fmt.Sprintf("seal %d, made %s UTC", s.Number, s.Time.UTC().Format(time.DateTime)))
	a.field("Hash", s.Hash())
	a.field("Key", s.Key)
	if !s.NextKey.IsZero() {
		a.field("Next key", s.NextKey.ID()+", which takes over when it first seals")
	}
}

type auditOptions struct {
	store        storeFlags
	key, earlier string
}

func (a *application) evidenceAuditCommand() *cobra.Command {
	var o auditOptions
	command := &cobra.Command{
		Use:   "audit --key KEY",
		Short: "Check the ledger against its seals",
		Long: `Check that nothing sealed was edited, added or deleted, that the ledger lists
what was sealed, and that it has each configuration that was used. A finding
that is not as last sealed must be what its history gives. It only reads. Only
--earlier can show that the latest seals were removed, or that the key's holder
sealed anew.`,
		Example: `  driftledger evidence audit --key audit.pub --earlier seal.json`,
		RunE: a.action(func(ctx context.Context, _ []string) error {
			return a.auditLedger(ctx, o)
		}),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	a.storeFlags(command, &o.store)
	command.Flags().StringVar(&o.key, "key", "", "trust `KEY`, a .pub file or kms:KEY-ID")
	command.Flags().StringVar(&o.earlier, "earlier", "", "check that the chain still holds the seal in `FILE`, a path or s3:// location")
	must(command.MarkFlagRequired("key"))
	return command
}

func parseKeptSeal(text []byte) (s seal.Signed, err error) {
	if err := json.Unmarshal(text, &s); err != nil {
		return s, fmt.Errorf("it is not what `driftledger evidence seal --format json` prints: %w", err)
	}
	return s, nil
}

func (a *application) auditLedger(ctx context.Context, o auditOptions) (err error) {
	key, err := a.trustedKey(ctx, o.key)
	if err != nil {
		return err
	}
	var earlier seal.Signed
	if o.earlier != "" {
		earlier, err = readProof(ctx, a, "seal", o.earlier, parseKeptSeal)
		if err != nil {
			return err
		}
	}
	l, err := a.openLedger(ctx, o.store)
	if err != nil {
		return err
	}
	log := seal.LogOf(l)
	log.Pauses = []time.Duration{0} // a file's writers commit whole batches, but may do so between two reads
	if o.store.table != "" {
		log.Pauses = []time.Duration{time.Second, 3 * time.Second, 10 * time.Second}
	}
	found, err := log.Audit(ctx, key)
	if err == nil && o.earlier != "" {
		err = seal.Continues(found.Seals, earlier)
	}
	if err != nil {
		return fmt.Errorf("the audit failed: %w", err)
	}
	a.field("Intact", countEntries(found.Entries)+" in "+text.Count(len(found.Seals), "seal"))
	a.field("Findings", humanize.Comma(int64(found.Findings))+", as sealed or as their histories give them")
	if found.Waiting > 0 {
		a.field("Unsealed", countEntries(found.Waiting)+", too new to be checked")
	}
	if o.earlier != "" {
		a.field("Earlier", fmt.Sprintf("seal %d is still in the chain", earlier.Number))
	}
	a.describeSeal(found.Seals[len(found.Seals)-1])
	return nil
}
