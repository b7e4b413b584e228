// Package kmskey signs with an asymmetric key in AWS KMS.
package kmskey

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/driftledger/driftledger/internal/evidence/seal"
)

// Key is a seal.Signer whose private half never leaves KMS.
type Key struct {
	client *kms.Client
	id     string
	public seal.PublicKey
}

// Open finds an ECC_NIST_P256 signing key by its id, alias or ARN.
func Open(ctx context.Context, cfg aws.Config, id string) (*Key, error) {
	client := kms.NewFromConfig(cfg, func(o *kms.Options) {
		if name, err := arn.Parse(id); err == nil {
			o.Region = name.Region
		}
	})
	found, err := client.GetPublicKey(ctx, &kms.GetPublicKeyInput{KeyId: &id})
	if err != nil {
		return nil, fmt.Errorf("read KMS key %s: %w", id, err)
	}
	public, err := seal.ParseDER(found.PublicKey)
	if err != nil {
		return nil, fmt.Errorf("read KMS key %s: %w", id, err)
	}
	return &Key{client, id, public}, nil
}

// Public gives the key that checks this one's signatures.
func (k *Key) Public() seal.PublicKey { return k.public }

// Sign signs a message of at most 4,096 bytes.
func (k *Key) Sign(ctx context.Context, message []byte) ([]byte, error) {
	signed, err := k.client.Sign(ctx, &kms.SignInput{
		KeyId: &k.id, Message: message, MessageType: types.MessageTypeRaw, SigningAlgorithm: types.SigningAlgorithmSpecEcdsaSha256,
	})
	if err != nil {
		return nil, fmt.Errorf("use KMS key %s: %w", k.id, err)
	}
	return signed.Signature, nil
}
