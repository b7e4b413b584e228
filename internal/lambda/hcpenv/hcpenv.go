// Package hcpenv connects a function to HCP Terraform.
package hcpenv

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftledger/driftledger/internal/adapter/aws/statekeys"
	"github.com/driftledger/driftledger/internal/adapter/hcp"
	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/bucketenv"
	"github.com/driftledger/driftledger/internal/lambda/tokenenv"
)

// Loader reads states from S3 and, if DRIFTLEDGER_TFE_SECRET names a secret that holds a token, from
// HCP Terraform or DRIFTLEDGER_TFE_ADDRESS. A bad secret fails only the states that need it.
// It decrypts the states whose entries name a passphrase's secret or a KMS key.
func Loader(rt *lambda.Runtime) statesource.Loader {
	loader := statesource.Loader{Files: bucketenv.Files(rt), Warn: func(text string) { rt.Log.Warn("state needs attention", "reason", text) }}
	loader.Keys = statekeys.Finder{Getenv: rt.Getenv, AWS: func() (aws.Config, error) { return rt.AWS, nil }}.Keys
	id := strings.TrimSpace(rt.Getenv("DRIFTLEDGER_TFE_SECRET"))
	if id == "" {
		return loader
	}
	var (
		client      *hcp.Client // kept with its token, as it holds the connections and keeps to the rate limit
		clientToken string
	)
	loader.HCP = workspaces{lambda.NewFresh(rt.Host, func(ctx context.Context) (*hcp.Client, error) {
		token, err := tokenenv.Read(ctx, rt.AWS, id)
		if err != nil {
			return nil, err
		}
		if token != clientToken {
			settings := map[string]string{"TFE_TOKEN": token, "TFE_ADDRESS": rt.Getenv("DRIFTLEDGER_TFE_ADDRESS")}
			client, clientToken = hcp.New(func(name string) string { return settings[name] }), token
		}
		return client, nil
	})}
	return loader
}

type workspaces struct{ client *lambda.Fresh[*hcp.Client] }

func (w workspaces) Glob(ctx context.Context, pattern string) ([]string, error) {
	client, err := w.client.Get(ctx)
	if err != nil {
		return nil, err
	}
	return client.Glob(ctx, pattern)
}

func (w workspaces) OpenVersion(ctx context.Context, location, version string) (io.ReadCloser, time.Time, error) {
	client, err := w.client.Get(ctx)
	if err != nil {
		return nil, time.Time{}, err
	}
	return client.OpenVersion(ctx, location, version)
}
