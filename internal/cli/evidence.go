package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/aws/kmskey"
	"github.com/driftledger/driftledger/internal/adapter/wholefile"
	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/evidence/seal"
)

const (
	kmsPrefix = "kms:"
	// largestProof bounds the file of a key or of one seal.
	largestProof = 4 << 20
)

func (a *application) evidenceCommand() *cobra.Command {
	return commandGroup("evidence", "Seal the ledger, and prove to an auditor what it holds",
		a.evidenceAuditCommand(),
		a.evidenceExportCommand(),
		a.evidenceKeygenCommand(),
		a.evidenceSampleCommand(),
		a.evidenceSealCommand(),
		a.evidenceVerifyCommand(),
	)
}

func (a *application) evidenceKeygenCommand() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use:   "keygen --out NAME",
		Short: "Make a key for sealing",
		Long: `Write a private key to NAME.key, which only you can read, and its public key to
NAME.pub. Give the auditor NAME.pub. Keep NAME.key from anyone who can write to
the ledger. An existing file is never replaced.`,
		Example:           `  driftledger evidence keygen --out audit`,
		RunE:              a.action(func(context.Context, []string) error { return a.keygen(name) }),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	a.textFlag(command, &name, "out", "write `NAME`.key and NAME.pub", nil)
	must(command.MarkFlagRequired("out"))
	return command
}

func (a *application) keygen(name string) error {
	name = strings.TrimSuffix(name, ".key")
	if name == "" {
		return errors.New("--out is empty: give a name, such as audit")
	}
	key, err := seal.Generate()
	if err != nil {
		return err
	}
	secret, err := key.PEM()
	if err != nil {
		return err
	}
	if err := writeNewKey(name+".key", secret, 0o600); err != nil {
		return err
	}
	if err := writeNewKey(name+".pub", key.Public().PEM(), 0o644); err != nil {
		return errors.Join(err, os.Remove(name+".key"))
	}
	a.field("Key", key.Public().ID())
	a.field("Private", name+".key")
	a.field("Public", name+".pub")
	a.suggest("driftledger", "evidence", "seal", "--key", name+".key")
	return nil
}

func writeNewKey(name string, text []byte, mode fs.FileMode) error {
	err := wholefile.Create(name, mode, wholefile.Bytes(text))
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and a key is never replaced\nchoose another name with --out", name)
	}
	if err != nil {
		return fmt.Errorf("write the key: %w", err)
	}
	return nil
}

// signer opens a private key's file, or kms:KEY-ID.
func (a *application) signer(ctx context.Context, key string) (seal.Signer, error) {
	if id, ok := strings.CutPrefix(key, kmsPrefix); ok {
		cfg, err := a.aws()
		if err != nil {
			return nil, err
		}
		return kmskey.Open(ctx, cfg, id)
	}
	return readProof(ctx, a, "key", key, seal.ParsePrivateKey)
}

// trustedKey reads a public key's file, or the public half of kms:KEY-ID.
func (a *application) trustedKey(ctx context.Context, key string) (seal.PublicKey, error) {
	if !strings.HasPrefix(key, kmsPrefix) {
		return readProof(ctx, a, "key", key, seal.ParsePublicKey)
	}
	signer, err := a.signer(ctx, key)
	if err != nil {
		return seal.PublicKey{}, err
	}
	return signer.Public(), nil
}

// readProof parses a small text file, on disk or in S3.
func readProof[T any](ctx context.Context, a *application, what, name string, parse func([]byte) (T, error)) (value T, err error) {
	file, _, err := a.files().Open(ctx, name)
	if err != nil {
		return value, fmt.Errorf("read the %s: %w", what, err)
	}
	defer finish(&err, file.Close)
	text, err := input.ReadText(file, largestProof)
	if errors.Is(err, input.ErrTooLarge) {
		err = fmt.Errorf("it is too large to be a %s", what)
	}
	if err == nil {
		value, err = parse(text)
	}
	if err != nil {
		return value, fmt.Errorf("read the %s in %s: %w", what, name, err)
	}
	return value, nil
}
