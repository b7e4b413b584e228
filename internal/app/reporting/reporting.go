// Package reporting writes the report.
package reporting

import (
	"bytes"
	"context"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/modules"
	"github.com/driftledger/driftledger/internal/view/html"
)

// Page gives the report as of now. The ledger alone makes one, so a state or code that is out of
// reach costs only the sources of its own modules. The loader warns of it.
func Page(ctx context.Context, service app.Service, loader statesource.Loader) ([]byte, error) {
	now, states := service.Now(), loader.Reachable(ctx, service.Config)
	l := service.Ledger.RememberingFindings()
	review, err := modules.Review(ctx, l, service.Config, loader.CodeOf(ctx, states), now)
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = html.Write(ctx, &page, html.Input{Ledger: l, Config: service.Config, Now: now, Modules: review})
	return page.Bytes(), err
}

// JSON gives the report's answer, gaps and weekly figures as of now.
func JSON(ctx context.Context, service app.Service) ([]byte, error) {
	overview, err := digest.ToDate(ctx, service.Ledger, service.Config, service.Now())
	if err != nil {
		return nil, err
	}
	var document bytes.Buffer
	err = export.WriteJSON(&document, overview)
	return document.Bytes(), err
}
