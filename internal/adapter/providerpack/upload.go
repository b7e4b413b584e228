package providerpack

import (
	"archive/zip"
	"bufio"
	"context"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/klauspost/compress/zstd"

	"github.com/driftledger/driftledger/internal/adapter/provider"
)

// Uploader puts providers in a hub's bucket.
type Uploader struct {
	S3     *s3.Client
	Bucket string
	// Architecture is the functions', as Go names it.
	Architecture string
}

// Upload packs an executable, or the one in a release's zip, and puts it in the bucket.
func (u Uploader) Upload(ctx context.Context, path string) (Pack, error) {
	if filepath.Ext(path) == ".zip" {
		return u.uploadFromZip(ctx, path)
	}
	file, err := os.Open(path)
	if err != nil {
		return Pack{}, err
	}
	pack, err := u.upload(ctx, path, file)
	return pack, errors.Join(err, file.Close())
}

func (u Uploader) uploadFromZip(ctx context.Context, path string) (pack Pack, err error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return Pack{}, fmt.Errorf("read %s: %w", path, err)
	}
	defer func() { err = errors.Join(err, archive.Close()) }()
	names, err := fs.Glob(archive, "terraform-provider-aws_v*")
	if err != nil || len(names) != 1 {
		return Pack{}, fmt.Errorf("%s does not hold the AWS provider\n%s", path, u.advice())
	}
	file, err := archive.Open(names[0])
	if err != nil {
		return Pack{}, fmt.Errorf("read %s: %w", path, err)
	}
	pack, err = u.upload(ctx, filepath.Join(path, names[0]), file)
	return pack, errors.Join(err, file.Close())
}

func (u Uploader) advice() string {
	return "run `terraform providers mirror -platform=linux_" + u.Architecture + " FOLDER` in a root module, and give the zip that it fetches"
}

func (u Uploader) upload(ctx context.Context, name string, file io.Reader) (pack Pack, err error) {
	executable := bufio.NewReader(file)
	pack.Version = provider.Executable{Path: name}.Version()
	switch {
	case pack.Version == "":
		return pack, fmt.Errorf("%s does not have the AWS provider's name and version, as terraform-provider-aws_v6.46.0_x5 does\n%s", name, u.advice())
	case u.Architecture == "":
		return pack, errors.New("the deployment does not say what its functions run on: upgrade the module first")
	case architectureOf(executable) != u.Architecture:
		return pack, fmt.Errorf("%s is not a program for linux_%s, on which the functions run\n%s", name, u.Architecture, u.advice())
	}

	// The key has the hash, so all of the executable is read before any is sent.
	packed, err := os.CreateTemp("", "driftledger-provider-")
	if err != nil {
		return pack, err
	}
	defer func() { err = errors.Join(err, packed.Close(), os.Remove(packed.Name())) }()
	pack.SHA256, err = compress(packed, executable)
	if err != nil {
		return pack, fmt.Errorf("pack %s: %w", name, err)
	}
	if _, err := packed.Seek(0, io.SeekStart); err != nil {
		return pack, err
	}
	if _, err := u.S3.PutObject(ctx, &s3.PutObjectInput{Bucket: &u.Bucket, Key: new(pack.Key()), Body: packed}); err != nil {
		return pack, fmt.Errorf("put the provider in %s: %w", u.Bucket, err)
	}
	return pack, nil
}

func compress(to io.Writer, executable io.Reader) (sha256 string, err error) {
	packer, err := zstd.NewWriter(to)
	if err != nil {
		return "", err
	}
	sha256, err = copyHashing(packer, executable)
	return sha256, errors.Join(err, packer.Close())
}

// architectureOf is empty unless the program is for Linux, on a processor that Lambda has.
func architectureOf(program *bufio.Reader) string {
	var header elf.Header64
	start, _ := program.Peek(binary.Size(header)) // one that is too short does not decode
	if _, err := binary.Decode(start, binary.LittleEndian, &header); err != nil {
		return ""
	}
	system := elf.OSABI(header.Ident[elf.EI_OSABI])
	if string(header.Ident[:len(elf.ELFMAG)]) != elf.ELFMAG || system != elf.ELFOSABI_NONE && system != elf.ELFOSABI_LINUX {
		return ""
	}
	return map[elf.Machine]string{elf.EM_AARCH64: "arm64", elf.EM_X86_64: "amd64"}[elf.Machine(header.Machine)]
}
