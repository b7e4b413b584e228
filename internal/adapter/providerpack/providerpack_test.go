package providerpack_test

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/adapter/provider"
	"github.com/driftledger/driftledger/internal/adapter/providerpack"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

const released = "terraform-provider-aws_v6.46.0_x5"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func program(t *testing.T, machine elf.Machine) []byte {
	t.Helper()
	header := elf.Header64{Machine: uint16(machine)}
	copy(header.Ident[:], elf.ELFMAG)
	start, err := binary.Append(nil, binary.LittleEndian, header)
	check(t, err)
	return append(start, "and the rest"...)
}

func zipped(t *testing.T, name string, content []byte) []byte {
	t.Helper()
	var all bytes.Buffer
	archive := zip.NewWriter(&all)
	file, err := archive.Create(name)
	check(t, err)
	_, err = file.Write(content)
	check(t, errors.Join(err, archive.Close()))
	return all.Bytes()
}

func TestUpload(t *testing.T) {
	client, bucket := awsclient.S3(standin.AWS(t).Config()), standin.Name("hub")
	_, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket})
	check(t, err)
	files := blob.Finder{S3: func(context.Context) (*s3.Client, error) { return client, nil }}
	arm := program(t, elf.EM_AARCH64)
	for name, c := range map[string]struct {
		file    string
		content []byte
		refusal string
	}{
		"an executable":     {released, arm, ""},
		"a release's zip":   {"provider.zip", zipped(t, released, arm), ""},
		"another processor": {released, program(t, elf.EM_X86_64), "is not a program for linux_arm64"},
		"another system":    {released, []byte("MZ"), "is not a program for linux_arm64"},
		"no version":        {"provider", arm, "name and version"},
		"another provider":  {"provider.zip", zipped(t, "terraform-provider-awscc_v1.0.0_x5", arm), "does not hold the AWS provider"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), c.file)
			check(t, os.WriteFile(path, c.content, 0o600))
			pack, err := providerpack.Uploader{S3: client, Bucket: bucket, Architecture: "arm64"}.Upload(t.Context(), path)
			if c.refusal != "" {
				if text := fmt.Sprint(err); !strings.Contains(text, c.refusal) || !strings.Contains(text, "mirror -platform=linux_arm64") {
					t.Errorf("want %q, and how to get the right one: %v", c.refusal, err)
				}
				return
			}
			check(t, err)
			folder := t.TempDir()
			check(t, pack.Unpack(t.Context(), files, bucket, folder))
			got, err := os.ReadFile(pack.Path(folder))
			check(t, err)
			version := provider.Executable{Path: pack.Path(folder)}.Version()
			if !bytes.Equal(got, arm) || version != "6.46.0" || pack.SHA256 != fmt.Sprintf("%x", sha256.Sum256(arm)) {
				t.Errorf("%+v unpacks as %q, of version %q", pack, got, version)
			}
		})
	}
}
