// Ingest is the Lambda function that takes CloudTrail's events from a queue into the ledger.
package main

import (
	"runtime/debug"

	"github.com/aws/aws-lambda-go/lambdacontext"

	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
)

func main() {
	// Lambda charges for its memory, used or not, and a cold start should not wait for a collection.
	if megabytes := int64(lambdacontext.MemoryLimitInMB); megabytes > 0 {
		debug.SetMemoryLimit(megabytes << 20 * 3 / 4)
		debug.SetGCPercent(400)
	}
	lambda.Start(ingestfn.New)
}
