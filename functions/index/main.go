// Index is the Lambda function that indexes a Terraform state when it is written to S3.
package main

import (
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/indexfn"
)

func main() { lambda.Start(indexfn.New) }
