// Notify is the Lambda function that sends the alerts on the ledger's stream to Slack.
package main

import (
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/notifyfn"
)

func main() { lambda.Start(notifyfn.New) }
