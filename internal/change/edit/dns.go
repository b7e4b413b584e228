package edit

import (
	"cmp"
	"strings"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// recordSets describes the changes to the target's DNS record set, or to all if it names none.
func recordSets(c *call) {
	wantName, wantType, _ := strings.Cut(c.Target.Part, " ")
	wantType, _, _ = strings.Cut(wantType, " ")
	changes := get(c.Request.get("changeBatch"), "changes")
	for _, change := range items(changes) {
		set := get(change, "resourceRecordSet")
		name, kind := setting.DNSName(get(set, "name").Str), strings.ToUpper(get(set, "type").Str)
		if c.Target.Part != "" && (name != setting.DNSName(wantName) || !strings.EqualFold(kind, wantType)) {
			continue
		}
		key := setting.RecordKey(name, kind, get(set, "setIdentifier").Str)
		var values []string
		for _, r := range items(get(set, "resourceRecords")) {
			values = append(values, get(r, "value").Str)
		}
		e := Edit{Setting: part("records", key), Value: cmp.Or(get(get(set, "aliasTarget"), "dnsName").Str, strings.Join(values, ", "))}
		e.Result = recordSet(open(set), values).Value()
		object := key + " → " + clip(e.Value, maxValue)
		if ttl := get(set, "ttl").String(); ttl != "" {
			if old := c.old("ttl"); old != "" && old != ttl {
				ttl = old + " → " + ttl
			}
			object += " (ttl " + ttl + ")"
		}
		switch strings.ToUpper(get(change, "action").Str) {
		case "CREATE":
			e.Op, e.Fresh = Add, true
			c.note(e, "added", object)
		case "DELETE":
			e.Op, e.Value, e.Result = Remove, "", setting.Absent
			c.note(e, "deleted", key)
		default:
			e.Op = Set
			c.note(e, "set", object)
		}
	}
}

func recordSet(set object, values []string) setting.RecordSet {
	alias := open(set.get("aliasTarget"))
	r := setting.RecordSet{
		TTL: set.get("ttl").String(), Values: values, HealthCheck: set.get("healthCheckId").Str,
		AliasName: alias.get("dnsName").Str, AliasZone: alias.get("hostedZoneId").Str, EvaluatesHealth: alias.get("evaluateTargetHealth").Bool(),
		Weight: set.get("weight").String(), Failover: set.get("failover").Str, Region: set.get("region").Str,
	}
	r.OtherRouting = set.get("setIdentifier").Exists() && r.Weight+r.Failover+r.Region == ""
	return r
}
