// Package storetest runs tests on every kind of ledger.Store. Its own tests are the stores' contract.
package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/store/dynamo"
	"github.com/driftledger/driftledger/internal/store/sqlite"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// Each runs test as a subtest on an empty store of each kind.
func Each(t *testing.T, test func(t *testing.T, s store.Store)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("dynamo", func(t *testing.T) { test(t, Dynamo(t, Cloud(t))) })
}

// SQLite gives an empty store in a file that lasts as long as the test.
func SQLite(t testing.TB) *sqlite.Store {
	t.Helper()
	s, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "ledger.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// Dynamo gives an empty store in a table that lasts as long as the test.
func Dynamo(t testing.TB, cloud *standin.Cloud) *dynamo.Store {
	t.Helper()
	return Open(t, cloud, Table(t, cloud))
}

// Open opens the store in a table.
func Open(t testing.TB, cloud *standin.Cloud, table string) *dynamo.Store {
	t.Helper()
	s, err := dynamo.Open(t.Context(), dynamodb.NewFromConfig(cloud.Config()), table)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Table makes a ledger's table that lasts as long as the test, and returns its name.
func Table(t testing.TB, cloud *standin.Cloud) string {
	t.Helper()
	client, table := dynamodb.NewFromConfig(cloud.Config()), "ledger-"+rand.Text()
	if err := dynamo.Create(t.Context(), client, table); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_, err := client.DeleteTable(context.WithoutCancel(t.Context()), &dynamodb.DeleteTableInput{TableName: &table})
		// If a reply is lost, the SDK tries again and finds that its first attempt worked.
		if _, gone := errors.AsType[*types.ResourceNotFoundException](err); err != nil && !gone {
			t.Error(err)
		}
	})
	return table
}
