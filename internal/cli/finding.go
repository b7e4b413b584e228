package cli

import (
	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/finding"
)

func (a *application) findingCommand() *cobra.Command {
	command := commandGroup("finding", "Acknowledge, take, close or review a finding")
	add := func(verb finding.Verb, sub *cobra.Command) *cobra.Command {
		command.AddCommand(a.decisionCommand(&deciding{Decision: finding.Decision{Verb: verb}}, sub))
		return sub
	}
	add(finding.Acknowledge, &cobra.Command{
		Use:     "ack ID",
		Aliases: []string{"acknowledge"},
		Short:   "Say that a finding has been seen",
		Long: `Say that a finding has been seen. It stays in the list, and still stops a
pipeline that uses findings --exit-code.`,
		Example: `  driftledger finding ack f-940bc8372ecdff69 --by dana@example.com`,
	})
	add(finding.Take, &cobra.Command{
		Use:     "take ID",
		Short:   "Become a finding's assignee",
		Long:    "Become the person who deals with a finding, in place of anyone before.",
		Example: `  driftledger finding take f-940bc8372ecdff69 --by dana@example.com --notify`,
	})
	must(add(finding.Close, &cobra.Command{
		Use:   "close ID --reason TEXT",
		Short: "Close a finding by hand",
		Long: `Close a finding by hand, as "manual". A repair that CloudTrail, a state or a
plan shows closes it with no command, so this is for the rest.`,
		Example: `  driftledger finding close f-940bc8372ecdff69 --by dana@example.com \
    --reason "the account was closed"`,
	}).MarkFlagRequired("reason"))
	must(add(finding.MarkReviewed, &cobra.Command{
		Use:   "review ID --reason TEXT",
		Short: "Record the review of an emergency change",
		Long: `Record the review of a change that was made under a break-glass role or in an
incident window. It does not close the finding.`,
		Example: `  driftledger finding review f-940bc8372ecdff69 --by omar@example.com \
    --reason "needed to restore checkout; the code will follow"`,
	}).MarkFlagRequired("reason"))
	return command
}
