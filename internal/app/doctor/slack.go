package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/view/message"
)

// Secrets is the part of Secrets Manager that doctor reads.
type Secrets interface {
	GetSecretValue(context.Context, *secretsmanager.GetSecretValueInput, ...func(*secretsmanager.Options)) (*secretsmanager.GetSecretValueOutput, error)
}

// Slack checks the token that the functions use, and each owner's channel.
type Slack struct {
	Hub     deployment.Deployment
	Secrets Secrets
	APIURL  string
	// Config is nil if it could not be read.
	Config *config.Config
	// TestAlert tries each channel by posting in it.
	TestAlert bool
}

// Check gives the check.
func (s Slack) Check() Check { return Check{"slack", s.run} }

func (s Slack) run(ctx context.Context) []Result {
	if s.Config != nil && !s.Config.UsesSlack() {
		return pass("Slack is not used: the configuration has sinks, and names no channel.")
	}
	id := s.Hub.SecretName(deployment.SlackSecret)
	store := `Store {"bot_token": "xoxb-…", "signing_secret": "…"} from the Slack app in secret ` + id + "."
	secret, err := s.Secrets.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &id})
	switch {
	case hasCode(err, "ResourceNotFoundException"):
		return fault(store, "Secret %s has no value.", id)
	case err != nil:
		return unread("the token or the channels", "secretsmanager:GetSecretValue on "+id, err)
	}
	token := gjson.Get(aws.ToString(secret.SecretString), "bot_token").Str
	if token == "" {
		return fault(store, "Secret %s has no bot_token.", id)
	}
	client := slack.New(token, s.APIURL)
	app, err := client.Installation(ctx)
	switch {
	case notify.FaultOf(err) == notify.BadToken:
		return fault(store, "Slack refuses the token: %s.", slackCode(err))
	case err != nil:
		return unchecked("Run again when Slack can be reached.", "Could not check the token or the channels: %s.", slackCode(err))
	}
	return append(pass("The token is good, for workspace %s.", app.Workspace), s.channels(ctx, client, app)...)
}

func (s Slack) channels(ctx context.Context, client *slack.Client, app slack.Installation) []Result {
	if s.Config == nil {
		return needsConfiguration("the channels")
	}
	names := s.Config.AlertChannels()
	if len(names) == 0 && len(s.Config.Sinks) > 0 {
		return nil
	}
	if len(names) == 0 {
		return fault(`Give each owner a "slack" channel in the configuration.`, "No owner has a channel, so no alert can be sent.")
	}
	if s.TestAlert {
		return each(names, 1, func(name string) []Result { return s.post(ctx, client, name) })
	}
	visible, err := client.Channels(ctx)
	if err != nil {
		fix := "Run again, or use --test-alert."
		if slackCode(err) == "missing_scope" {
			fix = "Give the app the scopes channels:read and groups:read, or use --test-alert."
		}
		return unchecked(fix, "Could not check the channels: %s.", slackCode(err))
	}
	uninvited := slices.Contains(app.Scopes, "chat:write.public")
	return orPass(each(names, 1, func(name string) []Result { return examineChannel(name, visible, uninvited) }), "The bot can post in %s.", strings.Join(names, ", "))
}

func invite(channel string) string {
	return "Add the app to " + channel + ` with /invite, or change the owner's "slack" in the configuration.`
}

// examineChannel takes whether the bot may post, uninvited, in the public channels that it is not in.
func examineChannel(name string, visible []slack.Channel, uninvited bool) []Result {
	i := slices.IndexFunc(visible, func(c slack.Channel) bool {
		return c.ID == name || strings.EqualFold(c.Name, strings.TrimPrefix(name, "#"))
	})
	switch {
	case i < 0:
		return fault(invite(name), "%s does not exist, is archived, or is private and lacks the bot.", name)
	case !visible[i].Member && !uninvited:
		return fault(invite(name), "The bot is not in %s.", name)
	}
	return nil
}

func (s Slack) post(ctx context.Context, client *slack.Client, channel string) []Result {
	_, err := client.Post(ctx, channel, message.Message{
		Headline:   message.Line{{Text: "Test alert from driftledger.", Bold: true}, {Text: " Nothing has changed, and there is nothing to do."}},
		Paragraphs: [][]message.Line{{{{Text: "Someone ran "}, {Text: "driftledger doctor --test-alert", Code: true}, {Text: " on the deployment " + s.Hub.Name + " in " + s.Hub.Account + " " + s.Hub.Region + "."}}}},
	})
	switch kind := notify.FaultOf(err); {
	case err == nil:
		return pass("Posted a test alert in %s.", channel)
	case slackCode(err) == slack.NeedsChannelID:
		return fault(`The app is installed for a whole Enterprise organisation. Give each owner's "slack" as the channel's id, such as C0123456789.`,
			"Slack refused the test alert in %s: %s.", channel, slackCode(err))
	case kind == notify.BadChannel:
		return fault(invite(channel), "Slack refused the test alert in %s: %s.", channel, slackCode(err))
	case kind == notify.BadToken:
		return fault("Give the app the scope chat:write, and install it again.", "Slack refused the test alert in %s: %s.", channel, slackCode(err))
	}
	return unchecked("Run again in a minute.", "The test alert may not have reached %s: %s.", channel, slackCode(err))
}

func slackCode(err error) string {
	if failure, ok := errors.AsType[*notify.Error](err); ok {
		return failure.Code
	}
	return err.Error()
}
