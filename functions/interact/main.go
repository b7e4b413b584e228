// Interact is the Lambda function that answers Slack's buttons, forms and slash command.
package main

import (
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/interactfn"
)

func main() { lambda.StartUnconnected(interactfn.New) }
