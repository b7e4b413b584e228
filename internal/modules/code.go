package modules

import (
	"context"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

type codeLoader interface {
	CodeOf(ctx context.Context, sources []tenure.Source) func(state string) *code.Code
}

// CodeOf gives Review the code of the sources that a loader found.
//
// MERGE: its callers should call loader.CodeOf, and this file then goes.
func CodeOf(ctx context.Context, loader codeLoader, sources []tenure.Source) func(state string) *code.Code {
	return loader.CodeOf(ctx, sources)
}
