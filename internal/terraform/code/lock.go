package code

import (
	"context"
	"errors"
	"io/fs"
	"strings"
)

// LockedProvider gives the version of the AWS provider in a root module's lock file, or "" if there is none.
func LockedProvider(ctx context.Context, files Files, root string) (string, error) {
	name := join(root, ".terraform.lock.hcl")
	text, err := readText(ctx, files, name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	file, faults := parse(name, text)
	if faults.HasErrors() {
		return "", firstError(name, faults)
	}
	providers, _ := blocksIn(file, "provider", "source")
	for _, provider := range providers {
		if strings.HasSuffix(provider.Labels[0], "/aws") {
			return literal(readBody(provider.Body, onlyArguments).arguments["version"]), nil
		}
	}
	return "", nil
}
