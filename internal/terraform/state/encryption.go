package state

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// The limits of what one encrypted file may ask for. OpenTofu's default is 600,000 iterations.
const (
	MaxIterations   = 10_000_000 // of PBKDF2, over all its key providers
	maxKeyProviders = 16
)

// Keys gives the secrets that may decrypt one state. It is asked only if the state is encrypted.
// Each method gives what it could get, and an error for the rest.
type Keys interface {
	// Passphrases gives those for OpenTofu's pbkdf2 key provider, in the order to try them.
	Passphrases() ([]Passphrase, error)
	// DataKey decrypts the key that OpenTofu's aws_kms key provider made. It gives nil if it knows of no KMS key.
	DataKey(ciphertext []byte) ([]byte, error)
}

// Passphrase is a secret, and the name of the place that it came from. Only that name may be shown.
type Passphrase struct{ From, Secret string }

// PassphraseVariable is the environment variable with a passphrase that is tried on any state, after those that its entry names.
const PassphraseVariable = "DRIFTLEDGER_STATE_PASSPHRASE"

var (
	errNoPassphrase = errors.New("it needs a passphrase: set " + PassphraseVariable +
		", or say where one is kept in the entry's encryption.passphrase_env or encryption.passphrase_secret")
	errNoKMSKey    = errors.New("it needs a KMS key: give that key's ARN in the entry's encryption.kms_key")
	errOtherMethod = errors.New("only OpenTofu's key providers pbkdf2 and aws_kms can be read: give the output of `tofu show -json` instead")
)

// envelope is an encrypted state, as OpenTofu writes it.
type envelope struct {
	version string
	meta    []byte // JSON: by key provider, the JSON of its keyMetadata in base64
	data    string // in base64: the nonce, and then the state under AES-GCM
}

// keyMetadata is what a key provider needs to make its key again. Its name may be an alias, so only its fields tell its kind.
type keyMetadata struct {
	Salt           []byte `json:"salt"`
	Iterations     int    `json:"iterations"`
	HashFunction   string `json:"hash_function"`
	KeyLength      int    `json:"key_length"`
	CiphertextBlob []byte `json:"ciphertext_blob"`
}

var hashFunctions = map[string]func() hash.Hash{"sha256": sha256.New, "sha512": sha512.New}

// decrypt tries each key provider, since a file does not say which of them made its key.
func (e envelope) decrypt(keys Keys) ([]byte, error) {
	providers, err := e.providers()
	if err != nil {
		return nil, err
	}
	data, err := base64.StdEncoding.DecodeString(e.data)
	if err != nil {
		return nil, errors.New("its encrypted_data is damaged")
	}
	var faults []string
	for _, provider := range providers {
		open := provider.openWithPassphrase
		if provider.CiphertextBlob != nil {
			open = provider.openWithKMS
		}
		text, err := open(data, keys)
		if err == nil {
			return text, nil
		}
		if !slices.Contains(faults, err.Error()) {
			faults = append(faults, err.Error())
		}
	}
	return nil, errors.New(strings.Join(faults, "; or "))
}

// providers gives the metadata of the key providers that can be read. There is at least one.
func (e envelope) providers() ([]keyMetadata, error) {
	var encoded map[string][]byte
	switch {
	case e.version != "v0" || json.Unmarshal(e.meta, &encoded) != nil:
		return nil, errOtherMethod
	case len(encoded) > maxKeyProviders:
		return nil, fmt.Errorf("it has more key providers than the limit of %d", maxKeyProviders)
	}
	var providers []keyMetadata
	iterations := 0
	for _, name := range slices.Sorted(maps.Keys(encoded)) {
		var m keyMetadata
		switch {
		case json.Unmarshal(encoded[name], &m) != nil:
		case m.CiphertextBlob != nil:
			providers = append(providers, m)
		case m.Iterations > MaxIterations-iterations:
			return nil, fmt.Errorf("it asks for more iterations of PBKDF2 than the limit of %d million", MaxIterations/1_000_000)
		case m.Iterations > 0 && hashFunctions[m.HashFunction] != nil && slices.Contains([]int{16, 24, 32}, m.KeyLength):
			providers, iterations = append(providers, m), iterations+m.Iterations
		}
	}
	if len(providers) == 0 {
		return nil, errOtherMethod
	}
	return providers, nil
}

func (m keyMetadata) openWithPassphrase(data []byte, keys Keys) ([]byte, error) {
	if keys == nil {
		return nil, errNoPassphrase
	}
	passphrases, unread := keys.Passphrases()
	var tried []string
	for _, passphrase := range passphrases {
		key, err := pbkdf2.Key(hashFunctions[m.HashFunction], passphrase.Secret, m.Salt, m.Iterations, m.KeyLength)
		if err != nil {
			return nil, err
		}
		if text, ok := openGCM(data, key); ok {
			return text, nil
		}
		tried = append(tried, passphrase.From)
	}
	if len(tried) == 0 {
		return nil, cmp.Or(unread, errNoPassphrase)
	}
	wrong := fmt.Errorf("the passphrase in %s does not decrypt it", strings.Join(slices.Compact(tried), " or "))
	if unread != nil {
		return nil, fmt.Errorf("%w, and %w", wrong, unread)
	}
	return nil, wrong
}

func (m keyMetadata) openWithKMS(data []byte, keys Keys) ([]byte, error) {
	if keys == nil {
		return nil, errNoKMSKey
	}
	key, err := keys.DataKey(m.CiphertextBlob)
	if key == nil {
		return nil, cmp.Or(err, errNoKMSKey)
	}
	text, ok := openGCM(data, key)
	if !ok {
		return nil, errors.New("the data key from KMS does not decrypt it")
	}
	return text, nil
}

// openGCM reports false for a wrong key, and for data that has been altered.
func openGCM(data, key []byte) ([]byte, bool) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, false
	}
	gcm, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, false
	}
	text, err := gcm.Open(nil, nil, data, nil)
	return text, err == nil
}
