package setting

import (
	"slices"
	"strconv"
	"strings"
)

// DNSName spells a name without its case, its final dot, and the escape that Route 53 gives a wildcard.
func DNSName(name string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.ToLower(name), "."), `\052`, "*")
}

// RecordKey tells a record set from the others of its zone: "www.example.com A blue".
func RecordKey(name, kind, setIdentifier string) string {
	return spaced(spaced(DNSName(name), strings.ToUpper(kind)), setIdentifier)
}

// RecordSet is what a DNS record set answers, and when.
type RecordSet struct {
	TTL    string
	Values []string // as Route 53 has them, so text is in quotes

	AliasName, AliasZone string
	EvaluatesHealth      bool

	HealthCheck              string
	Weight, Failover, Region string
	// OtherRouting means that it has a routing policy for which there is no field here.
	OtherRouting bool
}

// Value is Unknown unless the set has an alias, or values and their time to live.
func (r RecordSet) Value() Value {
	switch {
	case r.OtherRouting:
		return Unknown
	case r.AliasName != "":
		return ofFields("alias", r.HealthCheck, r.Weight, r.Failover, r.Region, DNSName(r.AliasName), r.AliasZone, strconv.FormatBool(r.EvaluatesHealth))
	case r.TTL == "" || len(r.Values) == 0:
		return Unknown
	}
	return ofFields(append([]string{r.TTL, r.HealthCheck, r.Weight, r.Failover, r.Region}, slices.Sorted(slices.Values(r.Values))...)...)
}

// recordKey prefers the full name, which only state has. The name in code may lack its zone's.
func recordKey(o object) string {
	name, kind := o.text("fqdn", "name"), o.text("type")
	if name == "" || kind == "" || o.hides("name", "set_identifier") {
		return ""
	}
	return RecordKey(name, kind, o.text("set_identifier"))
}

func readRecordKey(o object, m members) { m.put(recordKey(o), Unknown) }

// notOfZone reports whether a key cannot be that of a zone's own NS or SOA record, which no list has to name.
func notOfZone(key string) bool {
	return !strings.HasSuffix(key, " NS") && !strings.HasSuffix(key, " SOA")
}

func readRecord(o object, m members) {
	alias := o.raw("alias").Get("0")
	r := RecordSet{
		TTL: o.text("ttl"), Values: o.texts("records"), HealthCheck: o.text("health_check_id"),
		AliasName: alias.Get("name").Str, AliasZone: alias.Get("zone_id").Str, EvaluatesHealth: alias.Get("evaluate_target_health").Bool(),
		Weight:   o.raw("weighted_routing_policy").Get("0.weight").String(),
		Failover: o.raw("failover_routing_policy").Get("0.type").Str,
		Region:   o.raw("latency_routing_policy").Get("0.region").Str,
	}
	r.OtherRouting = o.text("set_identifier") != "" && r.Weight+r.Failover+r.Region == ""
	if kind := o.text("type"); kind == "TXT" || kind == "SPF" { // the provider adds the quotes
		for i, text := range r.Values {
			r.Values[i] = `"` + text + `"`
		}
	}
	m.put(recordKey(o), o.unless(r.Value(), "ttl", "records", "alias", "health_check_id",
		"weighted_routing_policy", "failover_routing_policy", "latency_routing_policy"))
}
