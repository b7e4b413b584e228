package app

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// planInMemory is how much of a plan of unknown size is held in memory while it is measured.
const planInMemory = 32 << 20

// readPlan measures a plan before it decodes any of it: decoding up to the limit would take
// many seconds, and several times the limit in memory.
func readPlan(body io.Reader, state string, began time.Time) (plan.Plan, error) {
	if size, known := sizeOf(body); known {
		if size > terraform.MaxSize {
			return plan.Plan{}, plan.ErrTooLarge
		}
		return plan.Read(body, state, began)
	}
	start, err := io.ReadAll(io.LimitReader(body, planInMemory))
	switch {
	case err != nil:
		return plan.Plan{}, err
	case len(start) < planInMemory:
		return plan.Read(bytes.NewReader(start), state, began)
	}
	return readSpooled(io.MultiReader(bytes.NewReader(start), body), state, began)
}

// sizeOf knows the size of a regular file and of an S3 object, but not of a pipe.
func sizeOf(body io.Reader) (size int64, known bool) {
	switch body := body.(type) {
	case interface{ Size() int64 }:
		return body.Size(), true
	case fs.File:
		if info, err := body.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size(), true
		}
	}
	return 0, false
}

// readSpooled measures a plan by copying it to a temporary file. A plan holds secrets, so the
// copy is encrypted, with a key that is used once and never leaves memory.
func readSpooled(body io.Reader, state string, began time.Time) (p plan.Plan, err error) {
	var key, iv [aes.BlockSize]byte
	_, _ = rand.Read(key[:]) // it never fails
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return p, err
	}
	file, err := os.CreateTemp("", "driftledger-*")
	if err != nil {
		return p, fmt.Errorf("keep the plan in a temporary file (TMPDIR says where): %w", err)
	}
	defer func() { err = errors.Join(err, file.Close(), os.Remove(file.Name())) }()
	size, err := io.Copy(file, cipher.StreamReader{S: cipher.NewCTR(block, iv[:]), R: input.Bounded(body, terraform.MaxSize)})
	switch {
	case errors.Is(err, input.ErrTooLarge):
		return p, plan.ErrTooLarge
	case err != nil:
		return p, err
	}
	return plan.Read(cipher.StreamReader{S: cipher.NewCTR(block, iv[:]), R: io.NewSectionReader(file, 0, size)}, state, began)
}
