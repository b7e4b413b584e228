// Package sealing keeps copies of the ledger's seals where no writer of the ledger can alter them.
package sealing

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/ledger"
)

const (
	folder  = "seals/"
	maxSeal = 64 << 20
)

var sealName = regexp.MustCompile(`^` + folder + `\d{10}\.json$`)

func nameOf(number int) string { return fmt.Sprintf("%s%010d.json", folder, number) }

// Bucket holds a copy of each seal, under S3 Object Lock.
type Bucket struct {
	Client *s3.Client
	Name   string
	Log    *slog.Logger
}

// Last gives the seal with the highest number, or nil if there is none. The lock keeps versions, not
// names, so it reads the oldest version, whatever has been put over that.
// The ledger only says where to begin listing: a higher seal than it has is found too.
func (b Bucket) Last(ctx context.Context, l *ledger.Ledger) (*seal.Signed, error) {
	expected, err := seal.LogOf(l).LastNumber(ctx)
	if err != nil {
		return nil, err
	}
	var last types.ObjectVersion
	if expected > 1 {
		last, err = b.lastAfter(ctx, new(nameOf(expected-1)))
	}
	if err == nil && last.Key == nil {
		last, err = b.lastAfter(ctx, nil)
	}
	if err != nil || last.Key == nil {
		return nil, err
	}
	object, err := b.Client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.Name, Key: last.Key, VersionId: last.VersionId})
	var s seal.Signed
	if err == nil {
		err = errors.Join(json.UnmarshalRead(io.LimitReader(object.Body, maxSeal), &s), object.Body.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("read s3://%s/%s: %w", b.Name, *last.Key, err)
	}
	return &s, nil
}

// lastAfter gives the oldest version of the highest seal whose name follows another. Its Key is nil if there is none.
func (b Bucket) lastAfter(ctx context.Context, name *string) (last types.ObjectVersion, _ error) {
	pages := s3.NewListObjectVersionsPaginator(b.Client, &s3.ListObjectVersionsInput{Bucket: &b.Name, Prefix: new(folder), KeyMarker: name})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return last, fmt.Errorf("list the seals in bucket %s: %w", b.Name, err)
		}
		for _, version := range page.Versions { // by name, and then newest first
			if sealName.MatchString(aws.ToString(version.Key)) {
				last = version
			}
		}
	}
	return last, nil
}

// Publish copies the seals that follow the bucket's last, which may be nil. It refuses a chain that does not hold that one.
func (b Bucket) Publish(ctx context.Context, l *ledger.Ledger, last *seal.Signed) error {
	seals, err := seal.LogOf(l).SealsAfter(ctx, last)
	if err != nil {
		return fmt.Errorf("publish to bucket %s: %w", b.Name, err)
	}
	for _, s := range seals {
		if err := b.put(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// put never replaces a seal.
func (b Bucket) put(ctx context.Context, s seal.Signed) error {
	body, err := json.Marshal(s)
	if err != nil {
		return fmt.Errorf("encode seal %d: %w", s.Number, err)
	}
	_, err = b.Client.PutObject(ctx, &s3.PutObjectInput{
		Bucket: &b.Name, Key: new(nameOf(s.Number)), Body: bytes.NewReader(append(body, '\n')),
		ContentType: new("application/json"), IfNoneMatch: new("*"),
		ChecksumAlgorithm: types.ChecksumAlgorithmSha256, // Object Lock needs one
	}, retryConflicts)
	if refusal, ok := errors.AsType[smithy.APIError](err); ok && refusal.ErrorCode() == "PreconditionFailed" {
		b.Log.WarnContext(ctx, "a seal of this number was already in the bucket", "number", s.Number, "hash", s.Hash())
		return nil
	}
	if err != nil {
		return fmt.Errorf("write seal %d to bucket %s: %w", s.Number, b.Name, err)
	}
	return nil
}

// retryConflicts retries a conditional put that met another, as S3 asks and the SDK does not.
func retryConflicts(o *s3.Options) {
	o.Retryer = retry.AddWithErrorCodes(o.Retryer, "ConditionalRequestConflict")
}
