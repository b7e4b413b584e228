package bundle

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/evidence/trailcheck"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
)

// TrailCheck starts a comparison of a verified bundle with CloudTrail's records.
func (b *Bundle) TrailCheck(ctx context.Context) (*trailcheck.Check, error) {
	from, to, err := b.Manifest.Period.Times()
	if err != nil {
		return nil, err
	}
	configs, err := b.configurations()
	if err != nil {
		return nil, err
	}
	// Entries, not changes.jsonl: only a record has the key that all copies of a call share.
	type recorded struct {
		Entry struct {
			Change *judge.Change     `json:"change"`
			Record cloudtrail.Record `json:"record"`
			Watch  *gap.Watch        `json:"watch"`
		} `json:"entry"`
	}
	check := trailcheck.New(from, to, configs)
	for line, err := range decoded[recorded](b, entriesFile) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if line.Entry.Change != nil {
			check.Expect(line.Entry.Change, &line.Entry.Record)
		}
		if line.Entry.Watch != nil {
			check.ExpectWatch(*line.Entry.Watch)
		}
	}
	return check, nil
}

// configurations reads those that the bundle holds. They are not sealed, but their hashes are.
func (b *Bundle) configurations() (configs []*config.Config, err error) {
	for name := range b.Manifest.Files {
		if !strings.HasPrefix(name, "configurations/") {
			continue
		}
		text, err := b.document(name)
		if err != nil {
			return nil, err
		}
		cfg, err := config.Parse(name, text)
		if err != nil {
			return nil, err
		}
		if name != configurationFile(cfg.Hash) {
			return nil, fmt.Errorf("%q is not the configuration that its name says: its hash is %s", name, cfg.Hash)
		}
		configs = append(configs, cfg)
	}
	return configs, nil
}
