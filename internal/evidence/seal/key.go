package seal

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
)

const (
	publicBlock  = "PUBLIC KEY"
	privateBlock = "PRIVATE KEY"
)

var errKeyKind = errors.New("the key is not ECDSA P-256: make one with `driftledger evidence keygen`, or in KMS as ECC_NIST_P256")

// A Signer holds a private key.
type Signer interface {
	// Sign gives the ASN.1 ECDSA signature of a short message's SHA-256.
	Sign(ctx context.Context, message []byte) ([]byte, error)
	Public() PublicKey
}

// PublicKey is an ECDSA P-256 key. Keys compare with ==. In JSON a key is its PEM text.
type PublicKey struct{ der string }

// ParsePublicKey reads a key from PEM.
func ParsePublicKey(text []byte) (PublicKey, error) {
	der, err := unwrap(text, publicBlock, ".pub")
	if err != nil {
		return PublicKey{}, err
	}
	return ParseDER(der)
}

// ParseDER reads a key from an X.509 SubjectPublicKeyInfo.
func ParseDER(der []byte) (PublicKey, error) {
	key := PublicKey{string(der)}
	if _, err := key.parse(); err != nil {
		return PublicKey{}, err
	}
	return key, nil
}

func (k PublicKey) parse() (*ecdsa.PublicKey, error) {
	parsed, err := x509.ParsePKIXPublicKey([]byte(k.der))
	if err != nil {
		return nil, fmt.Errorf("the public key is damaged: %w", err)
	}
	key, ok := parsed.(*ecdsa.PublicKey)
	if !ok || key.Curve != elliptic.P256() {
		return nil, errKeyKind
	}
	return key, nil
}

func unwrap(text []byte, kind, extension string) ([]byte, error) {
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, fmt.Errorf("it holds no key in PEM: give the %s file that `driftledger evidence keygen` wrote", extension)
	}
	if block.Type != kind {
		return nil, fmt.Errorf("it holds a %q, not a %q: give the %s file", block.Type, kind, extension)
	}
	return block.Bytes, nil
}

// ID names the key: the first 16 bytes, in hex, of the SHA-256 of its DER form.
func (k PublicKey) ID() string {
	sum := sha256.Sum256([]byte(k.der))
	return hex.EncodeToString(sum[:16])
}

// IsZero reports that this is no key.
func (k PublicKey) IsZero() bool { return k.der == "" }

// PEM gives the text of the key's file.
func (k PublicKey) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: publicBlock, Bytes: []byte(k.der)})
}

// MarshalText gives the key in PEM.
func (k PublicKey) MarshalText() ([]byte, error) { return k.PEM(), nil }

// UnmarshalText reads a key from PEM.
func (k *PublicKey) UnmarshalText(text []byte) (err error) {
	*k, err = ParsePublicKey(text)
	return err
}

// message is what is signed for a document. It is short enough for KMS, and its purpose keeps
// one kind of document from passing for another.
func message(purpose string, document []byte) []byte {
	return fmt.Appendf(nil, "driftledger %s v1 %x", purpose, sha256.Sum256(document))
}

// SignDocument signs a document of any length, for one purpose.
func SignDocument(ctx context.Context, signer Signer, purpose string, document []byte) ([]byte, error) {
	signature, err := signer.Sign(ctx, message(purpose, document))
	if err == nil {
		// A KMS alias can be moved to another key between two calls.
		err = signer.Public().VerifyDocument(purpose, document, signature)
	}
	if err != nil {
		return nil, fmt.Errorf("sign the %s: %w", purpose, err)
	}
	return signature, nil
}

// VerifyDocument checks a signature that SignDocument made.
func (k PublicKey) VerifyDocument(purpose string, document, signature []byte) error {
	key, err := k.parse()
	if err != nil {
		return err
	}
	if sum := sha256.Sum256(message(purpose, document)); !ecdsa.VerifyASN1(key, sum[:], signature) {
		return fmt.Errorf("key %s did not sign the %s as it stands", k.ID(), purpose)
	}
	return nil
}

// PrivateKey is a Signer whose key is in memory.
type PrivateKey struct {
	key    *ecdsa.PrivateKey
	public PublicKey
}

// Generate makes a new key.
func Generate() (*PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("make a key: %w", err)
	}
	return newPrivateKey(key)
}

// ParsePrivateKey reads a PKCS #8 key from PEM.
func ParsePrivateKey(text []byte) (*PrivateKey, error) {
	der, err := unwrap(text, privateBlock, ".key")
	if err != nil {
		return nil, err
	}
	parsed, err := x509.ParsePKCS8PrivateKey(der)
	if err != nil {
		return nil, fmt.Errorf("the private key is damaged: %w", err)
	}
	key, ok := parsed.(*ecdsa.PrivateKey)
	if !ok || key.Curve != elliptic.P256() {
		return nil, errKeyKind
	}
	return newPrivateKey(key)
}

func newPrivateKey(key *ecdsa.PrivateKey) (*PrivateKey, error) {
	der, err := x509.MarshalPKIXPublicKey(key.Public())
	if err != nil {
		return nil, fmt.Errorf("encode the public key: %w", err)
	}
	return &PrivateKey{key, PublicKey{string(der)}}, nil
}

// PEM gives the text of the key's file, which is a secret.
func (k *PrivateKey) PEM() ([]byte, error) {
	der, err := x509.MarshalPKCS8PrivateKey(k.key)
	if err != nil {
		return nil, fmt.Errorf("encode the private key: %w", err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: privateBlock, Bytes: der}), nil
}

// Public gives the key that checks this one's signatures.
func (k *PrivateKey) Public() PublicKey { return k.public }

// Sign signs a message.
func (k *PrivateKey) Sign(_ context.Context, message []byte) ([]byte, error) {
	sum := sha256.Sum256(message)
	return ecdsa.SignASN1(rand.Reader, k.key, sum[:])
}
