// Inspect is the Lambda function that reads live values through the Terraform provider.
package main

import (
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/inspectfn"
)

func main() { lambda.Start(inspectfn.New) }
