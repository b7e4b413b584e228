// Jobs is the Lambda function that does the work that runs on a schedule, or takes longer than Slack waits.
package main

import (
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
)

func main() { lambda.Start(jobsfn.New) }
