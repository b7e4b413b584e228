// Package providerpack gets the Terraform AWS provider, which fits no Lambda zip, to a function by way of S3.
package providerpack

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"github.com/driftledger/driftledger/internal/adapter/blob"
)

// Pack is one executable, compressed.
type Pack struct {
	Version string
	// SHA256 is of the executable itself, in hexadecimal.
	SHA256 string
}

// Key is where the pack is in the hub's bucket. The module lets the function read only this folder.
func (p Pack) Key() string { return "providers/" + p.SHA256 + "/" + p.fileName() + ".zst" }

// Path is where Unpack puts the executable.
func (p Pack) Path(folder string) string { return filepath.Join(folder, p.fileName()) }

// fileName has the version, which is compared with that of a state's lock file.
func (p Pack) fileName() string { return "terraform-provider-aws_v" + p.Version }

// Unpack fetches the executable from a bucket into a folder. It leaves nothing there unless the hash is right.
func (p Pack) Unpack(ctx context.Context, files blob.Finder, bucket, folder string) error {
	location, path := "s3://"+bucket+"/"+p.Key(), p.Path(folder)
	packed, _, err := files.Open(ctx, location)
	if err != nil {
		return fmt.Errorf("fetch the provider: %w", err)
	}
	if err := errors.Join(p.write(path, packed), packed.Close()); err != nil {
		_ = os.Remove(path) // it may never have been made
		return fmt.Errorf("unpack %s: %w", location, err)
	}
	return nil
}

// write makes the file executable only once it has been checked.
func (p Pack) write(path string, packed io.Reader) error {
	executable, err := zstd.NewReader(packed)
	if err != nil {
		return err
	}
	defer executable.Close()
	if err := os.RemoveAll(path); err != nil { // a process that died may have left one
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	sum, err := copyHashing(file, executable)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if sum != p.SHA256 {
		return fmt.Errorf("the provider's SHA-256 is %s, not the %s that the deployment was given", sum, p.SHA256)
	}
	return os.Chmod(path, 0o500)
}

func copyHashing(to io.Writer, from io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(io.MultiWriter(to, hash), from)
	return hex.EncodeToString(hash.Sum(nil)), err
}
