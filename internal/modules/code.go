package modules

import (
	"context"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// CodeOf gives Review the code of the sources that a loader found, reading each when it is asked for. Code that
// cannot be read is reported to the loader's Warn, and its modules count as unknown.
func CodeOf(ctx context.Context, loader statesource.Loader, sources []tenure.Source) func(state string) *code.Code {
	byName := make(map[string]tenure.Source, len(sources))
	for _, source := range sources {
		byName[source.Name] = source
	}
	return func(state string) *code.Code {
		code, err := loader.Code(ctx, byName[state])
		if err != nil && loader.Warn != nil {
			loader.Warn(err.Error())
		}
		return code
	}
}
