package jobsfn

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app/keeping"
	"github.com/driftledger/driftledger/internal/fix"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/hcpenv"
	"github.com/driftledger/driftledger/internal/lambda/jobevent"
	"github.com/driftledger/driftledger/internal/lambda/slackenv"
	"github.com/driftledger/driftledger/internal/lambda/tokenenv"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

// keepJob answers a press of Keep. A failure of which the person was told is not tried again: they can press again.
func keepJob(rt *lambda.Runtime) func(jobevent.Press) job {
	apps, setUpErr := slackenv.NewApp(rt.Host)
	loader := hcpenv.Loader(rt)
	return func(press jobevent.Press) job {
		return func(ctx, stop context.Context) error {
			if setUpErr != nil {
				return setUpErr
			}
			app, err := apps.Get(ctx)
			if err != nil {
				return err
			}
			reply, keepErr := keep(stop, rt, loader, press)
			if keepErr != nil {
				rt.Log.ErrorContext(ctx, "a finding was not kept", "finding", press.Finding, "error", keepErr)
				reply = view.NotKept(press.Finding, keepErr)
			}
			switch err := app.Client.Respond(ctx, press.ResponseURL, reply); {
			case err != nil && keepErr != nil:
				return errors.Join(keepErr, err)
			case err != nil: // to run again would overrule whatever has been decided since
				rt.Log.ErrorContext(ctx, "a finding was kept, but the answer was not delivered", "finding", press.Finding, "error", err)
			}
			return nil
		}
	}
}

func keep(ctx context.Context, rt *lambda.Runtime, loader statesource.Loader, press jobevent.Press) (message.Message, error) {
	service, err := rt.Service(ctx)
	if err != nil {
		return message.Message{}, err
	}
	settings, err := codeHostSettings(ctx, rt)
	if err != nil {
		return message.Message{}, err
	}
	keeper := keeping.Keeper{Service: service, Loader: loader, Getenv: func(name string) string { return settings[name] }, Via: "slack"}
	switch result, err := keeper.Keep(ctx, press.Finding, press.By); {
	case err != nil:
		return message.Message{}, err
	case result.URL != "":
		return view.KeptByPullRequest(result.Finding, result.URL), nil
	case result.Proposal.Withheld:
		return view.KeptByWithheldPatch(result.Finding, result.Proposal.Place), nil
	case result.Proposal.Outcome == fix.Patched:
		return view.KeptByPatch(result.Finding, result.Proposal.Patch), nil
	default:
		return view.KeptByHand(result.Finding, result.Proposal.Reason, result.Proposal.Place), nil
	}
}

// codeHostSettings gives the token in the secret DRIFTLEDGER_CODE_HOST_SECRET, and DRIFTLEDGER_CODE_HOST_API,
// under the names that the client of DRIFTLEDGER_CODE_HOST reads. So the token reaches no other host.
func codeHostSettings(ctx context.Context, rt *lambda.Runtime) (map[string]string, error) {
	id := strings.TrimSpace(rt.Getenv("DRIFTLEDGER_CODE_HOST_SECRET"))
	if id == "" {
		return map[string]string{}, nil
	}
	token, err := tokenenv.Read(ctx, rt.AWS, id)
	names := hostVariables[cmp.Or(rt.Getenv("DRIFTLEDGER_CODE_HOST"), "github")]
	return map[string]string{names.token: token, names.url: rt.Getenv("DRIFTLEDGER_CODE_HOST_API")}, err
}
