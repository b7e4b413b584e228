package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/providerpack"
)

func (a *application) providerCommand() *cobra.Command {
	var table string
	upload := &cobra.Command{
		Use:   "upload --table NAME FILE",
		Short: "Give a deployment the provider to inspect with",
		Long: `Compress the Terraform AWS provider, put it in the hub's bucket, and print the
module's inspection variable. The function runs only an executable with that
SHA-256, so nothing changes until you apply the module.

FILE is the provider's zip for linux_arm64, or the executable in it under its
own name. Choose a version at least as new as any that writes your states.`,
		Example: `  # In a root module that is locked to the version you want
  terraform providers mirror -platform=linux_arm64 mirror
  driftledger provider upload --table driftledger mirror/*/hashicorp/aws/*.zip`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("provider upload takes one FILE")
			}
			return nil
		},
		RunE: a.action(func(ctx context.Context, args []string) error { return a.uploadProvider(ctx, table, args[0]) }),
	}
	a.textFlag(upload, &table, "table", "use the deployment whose table is `NAME`", nil)
	must(upload.MarkFlagRequired("table"))
	return commandGroup("provider", "Manage the provider of a deployment's inspect function", upload)
}

func (a *application) uploadProvider(ctx context.Context, table, file string) error {
	hub, manifest, err := a.findDeployment(ctx, table)
	if err != nil {
		return err
	}
	cloud, err := a.aws()
	if err != nil {
		return err
	}
	pack, err := providerpack.Uploader{S3: awsclient.S3(cloud), Bucket: hub.Bucket(), Architecture: manifest.Architecture}.Upload(ctx, file)
	if err != nil {
		return err
	}
	a.log.note("the provider is in " + hub.Bucket() + ": give the module this, and apply it")
	_, err = fmt.Fprintf(a.out, "inspection = {\n  provider_version = %q\n  provider_sha256  = %q\n}\n", pack.Version, pack.SHA256)
	return err
}
