package setting

import (
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
)

// OfGroupTag gives the value of an Auto Scaling group's tag, which also says whether new instances get it.
func OfGroupTag(key, text string, propagates bool) Value {
	value := OfEntry(key, text)
	if value == Unknown {
		return Unknown
	}
	return OfList([]string{string(value), strconv.FormatBool(propagates)})
}

func tagParts(typ string) []part {
	tags, _ := catalog.TerraformArgument(typ, "tags")
	switch {
	case typ == "aws_autoscaling_group":
		return []part{inline("tags", "tag", readGroupTag)}
	case typ == "aws_autoscaling_group_tag":
		return []part{itself("tags", inline("tags", "tag", readGroupTag).read)}
	case tags.Form == catalog.Map:
		return []part{{attribute: "tags", Holding: Holding{Argument: "tags"}, read: readTags}}
	case strings.HasSuffix(typ, "_tag") && has(typ, "key") && has(typ, "value"):
		return []part{itself("tags", readTag)}
	}
	return nil
}

// readTags prefers tags_all, which also has the tags that the provider adds to every resource.
func readTags(o object, m members) {
	tags := o.raw("tags_all")
	for _, hidden := range o.hidden {
		switch hidden {
		case "tags": // Terraform does not mark the copies in tags_all
			m.incomplete()
			return
		case "tags_all":
			m.incomplete()
			tags = o.raw("tags")
		}
	}
	if !tags.Exists() {
		tags = o.raw("tags")
	}
	m.putEntries(tags)
	for _, hidden := range o.hidden {
		if name, key, _ := strings.Cut(hidden, "."); key != "" && (name == "tags" || name == "tags_all") {
			m.put(key, Unknown)
		}
	}
}

func readTag(o object, m members) {
	key := o.text("key")
	m.put(key, o.unless(OfEntry(key, o.text("value")), "value"))
}

func readGroupTag(o object, m members) {
	key := o.text("key")
	value := OfGroupTag(key, o.text("value"), o.text("propagate_at_launch") == "true")
	m.put(key, o.unless(value, "value", "propagate_at_launch"))
}
