//go:build integration

// Package integration applies the real Terraform module to moto, and runs the real function
// binaries on what it made. Run it with make integration.
package integration

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/testkit/applied"
	"github.com/driftledger/driftledger/internal/testkit/lambdatest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// What testdata/main.tf deploys and watches.
const (
	spokeRegion = "eu-west-1"
	stackRegion = "eu-north-1"
	stateBucket = "example-states"
	trailBucket = "example-trail"
)

var self = deployment.Deployment{Name: "driftledger", Partition: "aws", Account: "123456789012", Region: standin.Region}

// TestDeployment applies the module once, as that takes minutes. To cover another function or job,
// add a scenario: its calls count in the comparison with the policies.
func TestDeployment(t *testing.T) {
	t.Parallel()
	h := &hub{binaries: lambdatest.Build(t)}
	h.cloud, h.state, h.applyCalls = apply(t)

	t.Run("first half hour", h.theFirstHalfHourIsQuiet) // first: it takes the deployment as the apply left it
	t.Run("stack", h.theStackSetsTemplateMakesAForwarder)
	t.Run("rules", h.rulesForwardWhatMatters)
	t.Run("alert", h.aConsoleEditReachesItsOwnerOnce)
	t.Run("estate", h.theBusGivesWhatScanGives)
	t.Run("sweep", h.theSweepFindsADroppedEvent)
	t.Run("states", h.pollingFindsAStateWhoseEventWasLost)
	t.Run("alerts", h.theAlertsJobSendsWhatIsQueued)
	t.Run("interact", h.aButtonPressUpdatesItsAlert)
	t.Run("inbox", h.aPlanInTheInboxClosesAFinding)
	t.Run("inspect", h.aReadingShowsAnEditAndThenItsUndoing)
	t.Run("digest", h.theDigestGoesOutOnce)
	t.Run("coverage", h.coverageReachesTheReportAndTheDigest)
	t.Run("escalate", h.anOverdueFindingIsEscalatedOnce)
	t.Run("evidence", h.sealedChangesBecomeEvidence)
	t.Run("cost", h.aMillionChangesAreWithinTheBudget)

	t.Run("policies", h.policiesFitTheCallsMade) // last: it judges the calls of all the others
}

// A hub is the applied module, with its forwarders.
type hub struct {
	cloud    *standin.Cloud
	state    applied.State
	binaries string
	calls    callLog
	// applyCalls are the writes that made it, in order.
	applyCalls []apiCall
	// provider has the settings that name the uploaded provider, once there is one.
	provider map[string]string
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, parts ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(parts...))
	check(t, err)
	return data
}
