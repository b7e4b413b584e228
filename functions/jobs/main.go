// Jobs is the Lambda function that does the work that runs on a schedule.
package main

import (
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
)

func main() { lambda.Start(jobsfn.New) }
