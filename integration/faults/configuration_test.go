package faults_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const configFile = events.ConfigFile

// The configuration trusts one of these roles at first, and the other in the end.
const (
	trustedFirst = "tidy-logs"
	trustedLast  = "archive-logs"
	// changesPerRole stays under the day's quota of a role's alerts.
	changesPerRole = 10
)

const configurationForm = `
pipelines:
  - {name: infra, roles: ["arn:aws:iam::*:role/infra-apply"], assumed_by: ["repo:acme/infra:*"]}
  - {name: apps, roles: ["arn:aws:iam::*:role/apps-apply"], repository: "github:acme/shop"}
automation: [{name: logs, roles: ["arn:aws:iam::*:role/%s"]}]
owners:
  - {name: platform, slack: "#platform", tags: {team: platform}}
  - {name: payments, slack: "#payments", tags: {team: payments}}
  - {name: data, slack: "#data"}
  - {name: intake, slack: "#intake"}
  - {name: search, slack: "#search"}
  - {name: archive, slack: "#archive", digest_only: {below: critical}}
  - {name: ops, slack: "#ops"}
default_owner: ops
sinks:
  - {name: pager, type: webhook, url_env: PAGER_URL, secret_env: PAGER_SECRET}
  - {name: chat, type: teams, url_env: CHAT_URL}
routes: [{owners: data, sinks: chat}]
states:
  - {name: network, source: network.tfstate, owner: platform, pipeline: infra, account: "111111111111", region: eu-west-1}
  - {name: shop, source: shop.tfstate, owner: payments, pipeline: apps, account: "111111111111", region: eu-west-1}
`

// teamsOwner has just the first simulated state. That is few enough resources for a card to list each.
const teamsOwner = "data"

func (h *history) configuration(trusted string) string {
	var text strings.Builder
	fmt.Fprintf(&text, configurationForm, trusted)
	for _, team := range teamsWithMoves {
		fmt.Fprintf(&text, "  - {name: %s, source: %[1]s.tfstate, owner: %[1]s, pipeline: infra, account: %q, region: %s}\n", team, story.Account, story.Region)
	}
	owner := teamsOwner
	for _, state := range h.simulatedStates {
		fmt.Fprintf(&text, "  - {name: %s, source: %[1]s.tfstate, code: code/%[1]s, owner: %s, pipeline: infra, account: %q, region: %s}\n",
			state, owner, story.Account, story.Region)
		owner = "platform"
	}
	return text.String()
}

func (r *run) finalConfiguration() *config.Config {
	cfg, err := config.Parse(r.Settings["DRIFTLEDGER_CONFIG"], []byte(r.configuration(trustedLast)))
	r.check(err)
	return cfg
}

// addRoleChanges has both roles make changes, before the configuration changes and after.
func (h *history) addRoleChanges() {
	for n := range changesPerRole {
		at := h.start.Add(historySpan / changesPerRole * time.Duration(n))
		for i, role := range []string{trustedFirst, trustedLast} {
			h.addRecord(story.Caller{Role: role, Session: role, Key: "ASIALOGS", Agent: "Boto3/1.34"}.Retain(at.Add(time.Duration(i+1)*time.Second), logsName(n%2), 1+n))
		}
	}
}

// checkReconfigured expects the last configuration to have judged the changes that came under the first.
func (r *run) checkReconfigured() {
	outOfBand := map[string]int{}
	for _, c := range r.Changes() {
		for _, role := range []string{trustedFirst, trustedLast} {
			if c.OutOfBand && strings.Contains(c.Actor.ARN, role) {
				outOfBand[role]++
			}
		}
	}
	if outOfBand[trustedFirst] != changesPerRole || outOfBand[trustedLast] != 0 {
		r.t.Errorf("only %s is trusted in the end, and the changes out of band are %v", trustedLast, outOfBand)
	}
}
