package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/base/input"
)

const (
	// Version is the newest format that this build reads.
	Version = 1
	// MaxSize is the size in bytes of the largest file that Parse accepts.
	MaxSize = 1 << 20
)

// Parse reads a configuration. name is the file's path or s3:// location, for errors and for Dir.
// The error holds a *Mistake for each thing wrong, one a line.
func Parse(name string, data []byte) (*Config, error) {
	f, err := ParseFile(name, data)
	if err != nil {
		return nil, err
	}
	return f.Config, nil
}

// File is a configuration that knows where each of its values was written.
type File struct {
	*Config
	Name  string
	lines lines
}

// At places a message on the line of a value, such as "owners[2].slack", or on the first if that is not written.
func (f *File) At(path, message string) *Mistake {
	return &Mistake{f.Name, max(1, f.lines[path]), message}
}

// ReadText reads a configuration file as UTF-8, and stops at one that is larger than MaxSize.
func ReadText(name string, in io.Reader) ([]byte, error) {
	text, err := input.ReadText(in, MaxSize)
	if errors.Is(err, input.ErrTooLarge) {
		return nil, fmt.Errorf("%s: over the limit of %d MiB; one entry with captures can stand for many states", name, MaxSize>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return text, nil
}

// ParseFile is Parse for a caller that has more to say about the file.
func ParseFile(name string, data []byte) (*File, error) {
	decoded, err := ReadText(name, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	text := string(bytes.Runes(decoded)) // a byte that is not UTF-8, as in a Latin-1 comment, becomes U+FFFD

	// Each stage runs only on what the last found sound, so that one slip is not reported as several.
	wrong := &mistakes{file: name}
	root := parseYAML(strings.ReplaceAll(text, "\r\n", "\n"), wrong)
	if err := wrong.err(); err != nil {
		return nil, err
	}
	c, lines := decode(root, wrong)
	if c.Version > Version {
		// Its unknown keys are no mistakes: they are the newer format's.
		return nil, &Mistake{name, lines["version"], fmt.Sprintf(
			"version %d is newer than this driftledger, which reads version %d; upgrade driftledger", c.Version, Version)}
	}
	if err := wrong.err(); err != nil {
		return nil, err
	}
	validator{lines, wrong}.check(c)
	if err := wrong.err(); err != nil {
		return nil, err
	}

	c.Version = Version
	// Leaving out what is unset keeps a file's hash the same when a release adds keys.
	meaning, err := json.Marshal(c, json.Deterministic(true), json.OmitZeroStructFields(true))
	if err != nil {
		return nil, fmt.Errorf("hash %s: %w", name, err)
	}
	c.Hash, c.Text, c.Dir = hash(meaning), text, dirOf(name)
	c.Blank = strings.TrimSpace(text) == ""
	return &File{c, name, lines}, nil
}

// Default is the configuration of a user with no file. It has the hash of an empty file.
func Default() *Config {
	return &Config{Version: Version, Hash: hash(fmt.Appendf(nil, `{"Version":%d}`, Version)), Text: fmt.Sprintf("version: %d\n", Version), Blank: true, Dir: "."}
}

func hash(meaning []byte) string {
	sum := sha256.Sum256(meaning)
	return hex.EncodeToString(sum[:])
}
