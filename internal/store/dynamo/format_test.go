package dynamo_test

import (
	"bytes"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/store/dynamo"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

// markedTable is a ledger as another process sees it.
type markedTable struct {
	t     *testing.T
	cloud *standin.Cloud
	name  string
	store *dynamo.Store
}

// ofFormat1 makes a table that holds one item.
func ofFormat1(t *testing.T) markedTable {
	t.Helper()
	cloud := storetest.Cloud(t)
	name := storetest.Table(t, cloud)
	table := markedTable{t, cloud, name, storetest.Open(t, cloud, name)}
	check(t, table.store.Commit(t.Context(), writes(1, store.Always)...))
	table.mark(1)
	return table
}

func (m markedTable) mark(version int64) {
	m.t.Helper()
	check(m.t, m.store.Commit(m.t.Context(), store.Write{Item: store.Item{Key: format, Version: version}}))
}

func (m markedTable) expect(when string, wantFormat int64, wantItems int) {
	m.t.Helper()
	found, err := m.store.Get(m.t.Context(), format)
	check(m.t, err)
	if got, items := found[format].Version, len(listed(m.t, m.store, byTime)); got != wantFormat || items != wantItems {
		m.t.Errorf("%s: format %d with %d items, want %d with %d", when, got, items, wantFormat, wantItems)
	}
}

// openWith opens a store whose writes of the mark go through a layer.
func (m markedTable) openWith(layer standin.Layer) *dynamo.Store {
	m.t.Helper()
	return storetest.Open(m.t, m.cloud.Through(m.t, func(call standin.Call, send standin.Send) standin.Reply {
		if call.Operation == "PutItem" && bytes.Contains(call.Body, []byte(format.Partition)) {
			return layer(call, send)
		}
		return send(call)
	}), m.name)
}

func TestTheFirstWriteRaisesAnOlderFormat(t *testing.T) {
	for name, write := range map[string]func(store.Store, ...store.Write) error{
		"commit": func(s store.Store, w ...store.Write) error { return s.Commit(t.Context(), w...) },
		"put": func(s store.Store, w ...store.Write) error {
			_, err := s.Put(t.Context(), w...)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			table := ofFormat1(t)
			var marks atomic.Int64
			s := table.openWith(func(call standin.Call, send standin.Send) standin.Reply {
				marks.Add(1)
				return send(call)
			})
			rival := storetest.Open(t, table.cloud, table.name)
			check(t, dynamo.Create(t.Context(), dynamodb.NewFromConfig(table.cloud.Config()), table.name))
			check(t, write(s))
			if len(listed(t, s, byTime)) != 1 {
				t.Error("the item is lost")
			}
			table.expect("after reading", 1, 1)

			denied := table.openWith(standin.Refuse("AccessDeniedException"))
			refused(t, write(denied, writes(2, store.Always)...), "a role that may write the whole table")
			table.expect("after a write by a role that may not mark it", 1, 1)

			check(t, write(s, writes(2, store.Always)...))
			table.expect("after a write", store.Format, 2)
			check(t, write(s, writes(3, store.Always)...))
			check(t, write(rival, writes(4, store.Always)...))
			table.expect("after a write by one that opened it before", store.Format, 4)
			if marks.Load() != 1 {
				t.Errorf("one store wrote the mark %d times", marks.Load())
			}
		})
	}
}

func TestAFormatRaisedFurtherMeanwhileIsNotLowered(t *testing.T) {
	table := ofFormat1(t)
	s := storetest.Open(t, table.cloud, table.name)
	table.mark(store.Format + 1)
	for range 2 {
		refused(t, s.Commit(t.Context(), writes(2, store.Always)...), "upgrade driftledger")
	}
	table.expect("after refused writes", store.Format+1, 1)
}
