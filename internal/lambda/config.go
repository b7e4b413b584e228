package lambda

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/store"
)

// configSource reads the configuration from S3. It keeps a copy of the last good one in the table,
// for instances that start while the object is broken.
type configSource struct {
	location string
	files    blob.Finder
	store    store.Store
	log      *slog.Logger
	metrics  metrics.Publisher

	text    []byte
	current *config.Config
	// copied is a version that the copy in the table is known to have reached.
	copied int64
	// ahead, if set, is what the next refresh takes in the place of a fetch.
	ahead *fetched
}

// fetched is the configuration as S3 has it. parsed is nil if the text is the current one.
type fetched struct {
	text     []byte
	modified time.Time
	parsed   *config.Config
	err      error
}

func (s *configSource) copyKey() store.Key {
	return app.ConfigCopyKey(s.location)
}

func (s *configSource) load(ctx context.Context) (*config.Config, error) {
	err := s.refresh(ctx)
	if err != nil {
		s.metrics.Put(ctx, metrics.ConfigurationErrors, 1)
	}
	if err == nil || s.current != nil {
		return s.current, err
	}
	items, copyErr := s.store.Get(ctx, s.copyKey())
	kept, ok := items[s.copyKey()]
	if ok {
		s.current, copyErr = config.Parse(s.location, kept.Body)
	}
	if !ok || copyErr != nil {
		return nil, errors.Join(err, copyErr)
	}
	s.log.ErrorContext(ctx, "keeping the last good setting", "error", err)
	return s.current, nil
}

// fetch needs no store.
func (s *configSource) fetch(ctx context.Context) *fetched {
	var f fetched
	f.text, f.modified, f.err = app.ConfigText(ctx, s.files, s.location)
	if f.err == nil && (s.text == nil || !bytes.Equal(f.text, s.text)) {
		f.parsed, f.err = app.ParseDeployedConfig(s.location, f.text)
	}
	return &f
}

func (s *configSource) refresh(ctx context.Context) error {
	f := s.ahead
	s.ahead = nil
	if f == nil {
		f = s.fetch(ctx)
	}
	if f.err != nil || f.parsed == nil {
		return f.err
	}
	s.text, s.current = f.text, f.parsed
	s.log.InfoContext(ctx, "configuration loaded", "location", s.location, "hash", f.parsed.Hash)

	if err := s.keep(ctx, store.Item{Key: s.copyKey(), Version: f.modified.Unix(), Body: f.text}); err != nil {
		s.log.WarnContext(ctx, "no copy of the configuration was kept", "error", err)
	}
	return nil
}

// useStore learns which copy the table has: all but one of the instances find it made, and need not write theirs.
func (s *configSource) useStore(ctx context.Context, store store.Store) {
	kept, _ := store.Get(ctx, s.copyKey()) // failing that, keep writes
	s.store, s.copied = store, kept[s.copyKey()].Version
}

func (s *configSource) keep(ctx context.Context, item store.Item) error {
	if s.copied >= item.Version {
		return nil
	}
	_, err := s.store.Put(ctx, store.Write{Item: item, If: store.IfHigher})
	return err
}
