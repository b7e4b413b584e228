package ledger

import (
	"hash/crc32"
	"strings"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// sameNameShards is how many partitions the resources of one name are spread over. A role that is
// rolled out to every account would otherwise send all their writes to one.
const sameNameShards = 4

// historyOf gives the partition that holds all that concerns one resource.
func historyOf(s finding.Subject) string {
	if looksGenerated(s.Name) {
		return historyShard(s.Name, 0)
	}
	return historyShard(s.Name, int(crc32.ChecksumIEEE([]byte(s.Scope))%sameNameShards))
}

func historyShard(name string, shard int) string {
	return store.Join("resource", name, string(rune('0'+shard)))
}

// looksGenerated reports whether a name ends as generated ids and UUIDs do, so that few resources can
// share it. It is part of the stored format, unlike target.Generated, which may be improved.
func looksGenerated(name string) bool {
	return len(name)-len(strings.TrimRight(name, "0123456789abcdef")) >= 12
}

// sameName selects the items under a sort prefix, of all the resources of one name.
func sameName(name, prefix string) store.Query {
	q := store.Prefixed(historyShard(name, 0), prefix+"#")
	if !looksGenerated(name) {
		for shard := range sameNameShards {
			q.Shards = append(q.Shards, historyShard(name, shard))
		}
	}
	return q
}
