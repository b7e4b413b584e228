package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/store"
)

// One whole can have thousands of parts, which are all filed under its name. A ledger remembers such a list,
// and reads it again only if its mark has changed. The first reader makes the mark, and whoever files claims
// gives any mark that it finds a new value before it looks for the changes that they bear on.

const (
	// longList is the length from which a list costs more to read than its mark does to keep.
	longList = 64
	// maxRememberedLists bounds the memory that they take.
	maxRememberedLists = 16
)

type longLists struct {
	mu    sync.Mutex
	lists map[ownership.Key]markedList
}

type markedList struct {
	mark    string
	tenures *tenure.List
}

func (m *longLists) get(key ownership.Key) (markedList, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	list, ok := m.lists[key]
	return list, ok
}

func (m *longLists) put(key ownership.Key, list markedList) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lists == nil || len(m.lists) >= maxRememberedLists {
		m.lists = map[ownership.Key]markedList{}
	}
	m.lists[key] = list
}

func claimPartition(key ownership.Key) string { return store.Join("claim", key.Account, key.Name) }

// markKey is that of an item which shows that a key's claims may have followers, or a long list that readers remember. A state
// version alters the claims of many keys, and their marks can be read at once, where lists can only be read one by one.
func markKey(key ownership.Key) store.Key { return claimsTopic(key).mark() }

func (t topic) mark() store.Key { return store.At(string(t), "listed") }

// Tenures gives what is filed under a key, by state and address. The caller must not modify it.
func (l *Ledger) Tenures(ctx context.Context, key ownership.Key) (*tenure.List, error) {
	known, remembered := l.longLists.get(key)
	if !remembered {
		tenures, err := l.ReadTenures(ctx, key)
		if err != nil || len(tenures.All) < longList {
			return tenures, err
		}
	}
	mark, err := store.Read[string](ctx, l.Store, markKey(key))
	if err == nil && mark.Version == 0 {
		mark.Value = rand.Text()
		_, err = l.Store.Put(ctx, store.Create(mark.Key, mark.Value)) // after a conflict, the next reader finds another mark
	}
	if err != nil || remembered && known.mark == mark.Value {
		return known.tenures, err
	}
	tenures, err := l.ReadTenures(ctx, key)
	if err == nil {
		l.longLists.put(key, markedList{mark.Value, tenures})
	}
	return tenures, err
}

// ReadTenures is Tenures for a caller that may not write.
func (l *Ledger) ReadTenures(ctx context.Context, key ownership.Key) (*tenure.List, error) {
	tenures, err := store.Values[tenure.Tenure](ctx, l.Store, store.Query{Partition: claimPartition(key)})
	slices.SortFunc(tenures, byAddress)
	return tenure.NewList(tenures, longList), err
}

func byAddress(a, b tenure.Tenure) int {
	return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.Address, b.Address))
}

// renewMarks follows the filing of claims under some keys. It returns those of the keys that have a mark.
func (l *Ledger) renewMarks(ctx context.Context, keys []ownership.Key) ([]ownership.Key, error) {
	marks := make([]store.Key, len(keys))
	for i, key := range keys {
		marks[i] = markKey(key)
	}
	found, err := l.Store.Get(ctx, marks...)
	if err != nil {
		return nil, err
	}
	var (
		marked []ownership.Key
		writes []store.Write
	)
	for i, key := range keys {
		if found[marks[i]].Version > 0 {
			marked, writes = append(marked, key), append(writes, store.Set(marks[i], rand.Text()))
		}
	}
	if err := store.PutAll(ctx, l.Store, writes...); err != nil || len(keys) == 0 {
		return nil, err
	}
	// Last, or a reader could keep under this filing a long list that it remembers from before.
	return marked, store.PutAll(ctx, l.Store, store.Set(filingKey(), rand.Text()))
}

func filingKey() store.Key { return store.At("%claims", "filed") }

// LastFiling gives a mark that changes whenever any claims are filed, before their writer looks for the changes that they bear on.
// So if a change's writer finds the same one before reading claims and after storing it, those claims need not be read again.
func (l *Ledger) LastFiling(ctx context.Context) (string, error) {
	mark, err := store.Read[string](ctx, l.Store, filingKey())
	return mark.Value, err
}
