package target

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// withRecordSets turns a hosted zone into one target for each record set in a change batch.
// Record sets have no id or ARN, so nothing else tells them apart.
func withRecordSets(r *cloudtrail.Record, targets []Target) []Target {
	if len(targets) != 1 || targets[0].Kind != "hostedzone" {
		return targets
	}
	var parts []Target
	seen := map[string]bool{}
	for _, set := range gjson.GetBytes(r.Request, "changeBatch.changes.#.resourceRecordSet").Array() {
		t := targets[0]
		t.Part = RecordSet(set.Get("name").Str, set.Get("type").Str)
		if !seen[t.Part] {
			seen[t.Part] = true
			parts = append(parts, t)
		}
	}
	if len(parts) == 0 {
		return targets
	}
	return parts
}

// RecordSet spells a DNS record set as a Target's Part: "*.example.com A".
func RecordSet(name, typ string) string {
	name = strings.ReplaceAll(strings.TrimSuffix(name, "."), `\052`, "*")
	return strings.ToLower(name) + " " + strings.ToUpper(typ)
}
