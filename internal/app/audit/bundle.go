// Package audit writes an auditor's bundle to a file, opens one, and compares it with CloudTrail's own files.
package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/wholefile"
	"github.com/driftledger/driftledger/internal/evidence/bundle"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/view/html"
)

// SealAll seals what is new ahead of an export. It looks through the whole ledger, so that nothing
// stamped by a slow clock is left out of a bundle that claims to be complete.
func SealAll(ctx context.Context, l *ledger.Ledger, signer seal.Signer) error {
	_, err := seal.LogOf(l).Seal(ctx, signer, seal.Options{Full: true})
	return err
}

// Export writes a period's bundle of what is sealed to a file, which takes its name only once it is whole. It only reads the ledger.
func Export(ctx context.Context, l *ledger.Ledger, name string, o bundle.Options, now func() time.Time) (held bundle.Contents, err error) {
	o.Now, o.Page, o.TempDir = now(), html.WriteBundlePage, filepath.Dir(name)
	err = wholefile.Replace(name, 0o600, func(w io.Writer) (err error) {
		held, err = bundle.Export(ctx, w, bundle.SourceOf(l), o)
		return err
	})
	if err != nil {
		return held, fmt.Errorf("%s was not written: %w", name, err)
	}
	return held, nil
}

// Open gives a bundle, and the way to close its file.
func Open(name string) (*bundle.Bundle, func() error, error) {
	file, size, err := openSized(name)
	if err != nil {
		return nil, nil, err
	}
	b, err := bundle.Open(file, size)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("%s: %w", name, err), file.Close())
	}
	return b, file.Close, nil
}

// ReadHead reads the latest seal of an earlier bundle, or a seal that was kept alone.
func ReadHead(name string) (head bundle.Head, err error) {
	file, size, err := openSized(name)
	if err != nil {
		return head, err
	}
	head, err = bundle.ReadHead(file, size)
	return head, errors.Join(err, file.Close())
}

func openSized(name string) (*os.File, int64, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a file: give the zip itself", name)
	}
	file, err := os.Open(name)
	return file, info.Size(), err
}
