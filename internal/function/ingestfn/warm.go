package ingestfn

import (
	"errors"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/drift"
	"github.com/driftledger/driftledger/internal/ledger"
)

const practice = `{"source":"aws.ec2","detail-type":"AWS API Call via CloudTrail","detail":{
	"eventID":"0","eventTime":"2026-01-01T00:00:00Z","eventSource":"ec2.amazonaws.com","eventName":"CreateTags",
	"awsRegion":"us-east-1","recipientAccountId":"111111111111","userAgent":"aws-cli/2","userIdentity":{"type":"Root"},
	"requestParameters":{"resourcesSet":{"items":[{"resourceId":"vpc-0123456789abcdef0"}]}}}}`

// Warm reads a made-up event, and stores nothing. That builds the tables and codecs which the first real one
// needs, so it is worth running while a new instance waits for AWS.
func Warm() error {
	record, err := cloudtrail.ParseEvent([]byte(practice))
	if err == nil {
		drift.Observe(record).Naming()
	}
	return errors.Join(err, ledger.Warm())
}
