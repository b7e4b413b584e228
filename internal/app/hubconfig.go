package app

import (
	"context"

	"github.com/driftledger/driftledger/internal/store"
)

const configCopies = "%config"

// ConfigCopyKey is where a hub's functions keep the last good text of the configuration at a location.
func ConfigCopyKey(location string) store.Key { return store.At(configCopies, location) }

// ConfigCopy gives the text that a table's functions last read, and where from. The location is empty if none has run on it.
func ConfigCopy(ctx context.Context, s store.Store) (location string, text []byte, _ error) {
	var newest store.Item
	for item, err := range s.Query(ctx, store.Query{Partition: configCopies}) {
		if err != nil {
			return "", nil, err
		}
		if item.Version > newest.Version {
			newest = item
		}
	}
	return newest.Sort, newest.Body, nil
}
