package edit

import "strings"

// bucketLifecycle says what a bucket's enabled rules expire, since that is what loses data.
func bucketLifecycle(c *call) {
	var expiries []string
	for _, rule := range items(get(c.Request.get("LifecycleConfiguration"), "Rule", "Rules")) {
		if get(rule, "Status").Str != "Enabled" {
			continue
		}
		expiration := get(rule, "Expiration")
		if n := get(expiration, "Days").String(); n != "" {
			expiries = append(expiries, "objects after "+inDays(n))
		}
		if date, _, _ := strings.Cut(get(expiration, "Date").Str, "T"); date != "" {
			expiries = append(expiries, "objects from "+date)
		}
		if n := get(get(rule, "NoncurrentVersionExpiration"), "NoncurrentDays").String(); n != "" {
			expiries = append(expiries, "old versions after "+inDays(n))
		}
	}
	if len(expiries) > 0 {
		c.reword("set", "lifecycle configuration: expires "+list(expiries, 2))
	}
}

func inDays(n string) string {
	if n == "1" {
		return "1 day"
	}
	return n + " days"
}
