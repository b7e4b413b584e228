// Package jobevent asks the jobs function for work, without linking what does it.
package jobevent

import (
	"context"
	"fmt"

	awslambda "github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/lambda"
)

// The jobs that a press in Slack starts.
const (
	Keep = "keep"
	// TellApprovers posts one finding's request for an exception.
	TellApprovers = "tell_approvers"
)

// Alias is the one by which the interact function, whose URL is public, may invoke the jobs function.
// IAM cannot limit what an event says, so the function takes only the jobs above by that alias.
const Alias = "slack"

// Event names the job to run.
type Event struct {
	Job string `json:"job"`
	// Press is set for the jobs that a press starts.
	Press Press `json:"press,omitzero"`
}

// Press is a person's press of a finding's button.
type Press struct {
	Finding string `json:"finding"`
	By      string `json:"by"`
	// ResponseURL is where Slack takes an answer for that person, for half an hour.
	ResponseURL string `json:"response_url"`
}

// Send has the function that DRIFTLEDGER_JOBS_FUNCTION names run a job, and does not wait for it.
func Send(ctx context.Context, host lambda.Host, event Event) error {
	function, err := host.Setting("DRIFTLEDGER_JOBS_FUNCTION")
	if err != nil {
		return err
	}
	payload, err := json.Marshal(event)
	if err != nil {
		return err
	}
	input := &awslambda.InvokeInput{FunctionName: &function, InvocationType: types.InvocationTypeEvent, Payload: payload}
	if _, err := awslambda.NewFromConfig(host.AWS).Invoke(ctx, input); err != nil {
		return fmt.Errorf("start the job %s: %w", event.Job, err)
	}
	return nil
}
