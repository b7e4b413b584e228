// Package statekeys finds what decrypts OpenTofu's states: passphrases in the environment or in Secrets Manager, and data keys from KMS.
package statekeys

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// Finder reaches the places that an entry's encryption names. AWS is called only when one of them is there.
type Finder struct {
	Getenv func(string) string
	AWS    func() (aws.Config, error)
}

// Keys gives the keys of one state, for one reading of it. It fetches nothing until they are asked for.
func (f Finder) Keys(ctx context.Context, named config.Encryption) state.Keys {
	return keys{f, ctx, named}
}

type keys struct {
	Finder
	ctx   context.Context // package state does no I/O, so it has none to pass
	named config.Encryption
}

func (k keys) Passphrases() ([]state.Passphrase, error) {
	var found []state.Passphrase
	var faults []string
	add := func(from, secret string) {
		found = append(found, state.Passphrase{From: from, Secret: secret})
		// A file's last line break may or may not have reached OpenTofu with it.
		if trimmed := strings.TrimRight(secret, "\r\n"); trimmed != secret {
			found = append(found, state.Passphrase{From: from, Secret: trimmed})
		}
	}
	for _, name := range k.named.PassphraseEnv {
		if secret := k.Getenv(name); secret != "" {
			add(name, secret)
		} else {
			faults = append(faults, "the environment variable "+name+" is not set")
		}
	}
	for _, id := range k.named.PassphraseSecret {
		if secret, err := k.secret(id); err == nil {
			add(id, secret)
		} else {
			faults = append(faults, fmt.Sprintf("the secret %s cannot be read: %v", id, err))
		}
	}
	if secret := k.Getenv(state.PassphraseVariable); secret != "" {
		add(state.PassphraseVariable, secret)
	}
	return found, joined(faults)
}

func (k keys) secret(id string) (string, error) {
	cfg, err := k.inRegionOf(id)
	if err != nil {
		return "", err
	}
	secret, err := secretsmanager.NewFromConfig(cfg).GetSecretValue(k.ctx, &secretsmanager.GetSecretValueInput{SecretId: &id})
	if err != nil {
		return "", err
	}
	if aws.ToString(secret.SecretString) == "" {
		return "", errors.New("it has no text: store the bare passphrase, as plain text")
	}
	return *secret.SecretString, nil
}

func (k keys) DataKey(ciphertext []byte) ([]byte, error) {
	var faults []string
	for _, id := range k.named.KMSKey {
		cfg, err := k.inRegionOf(id)
		if err != nil {
			return nil, err
		}
		key, err := kms.NewFromConfig(cfg).Decrypt(k.ctx, &kms.DecryptInput{KeyId: &id, CiphertextBlob: ciphertext})
		if err == nil {
			return key.Plaintext, nil
		}
		faults = append(faults, fmt.Sprintf("kms:Decrypt with %s failed: %v", id, err))
	}
	return nil, joined(faults)
}

// inRegionOf gives the SDK's settings for the region in an ARN.
func (k keys) inRegionOf(id string) (aws.Config, error) {
	name, err := arn.Parse(id)
	if err != nil {
		return aws.Config{}, err
	}
	cfg, err := k.AWS()
	cfg.Region = name.Region
	return cfg, err
}

// joined keeps the faults on one line, which is what a list of states has for each.
func joined(faults []string) error {
	if len(faults) == 0 {
		return nil
	}
	return errors.New(strings.Join(faults, ", and "))
}
