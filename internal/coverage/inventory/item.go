package inventory

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/redact"
)

// ConfigQuery is the AWS Config query that selects all that an inventory uses.
const ConfigQuery = "SELECT arn, resourceId, resourceName, resourceType, accountId, awsRegion, tags, relationships, " +
	"configurationItemStatus, configuration.isDefault, configuration.defaultForAz"

// lists maps the lower-cased name of each reply's list to its usual source.
var lists = map[string]Source{
	"resources":              ResourceExplorer,
	"results":                Config,
	"configurationitems":     Config,
	"baseconfigurationitems": Config,
	"resourceidentifiers":    Config,
	"resourcetagmappinglist": Tagging,
}

// AddConfigResult adds one result of an AWS Config query, which is a JSON object.
func (b *Builder) AddConfigResult(result string) error {
	e, _, err := parseItem(result, Config)
	if err != nil {
		return err
	}
	b.add(e)
	return nil
}

// object holds an object's members by lower-cased name: the services differ in little but case.
type object map[string]gjson.Result

func members(value gjson.Result) object {
	o := object{}
	if value.IsObject() {
		value.ForEach(func(name, member gjson.Result) bool {
			o[strings.ToLower(name.Str)] = member
			return true
		})
	}
	return o
}

// text returns the first of the named members that is set, copied so that it does not keep the whole item alive.
func (o object) text(names ...string) string {
	for _, name := range names {
		if s := strings.TrimSpace(o[name].Str); s != "" {
			return strings.Clone(s)
		}
	}
	return ""
}

func parseItem(raw string, source Source) (entry, Source, error) {
	// A query's results are JSON in strings.
	if strings.HasPrefix(raw, `"`) {
		raw = gjson.Parse(raw).Str
	}
	if err := checkDepth(raw); err != nil {
		return entry{}, "", err
	}
	o := members(gjson.Parse(raw))
	if group := o["identifier"]; group.IsObject() {
		o = members(group)
	}
	if o["resourcearn"].Exists() {
		source = Tagging // Resource Groups draws on the same index
	}
	e := entry{Resource: Resource{
		ARN:     o.text("arn", "resourcearn"),
		ID:      o.text("resourceid"),
		Name:    o.text("resourcename"),
		Type:    o.text("resourcetype"),
		Account: o.text("owningaccountid", "accountid", "awsaccountid", "sourceaccountid"),
		Region:  o.text("region", "awsregion", "sourceregion"),
		Tags:    tags(o["tags"]),
		Related: related(o["relationships"]),
	}}
	switch {
	case e.ARN != "" && !strings.HasPrefix(e.ARN, "arn:"):
		return entry{}, "", fmt.Errorf("%.80q is not an ARN", e.ARN)
	case e.ARN == "" && source != Config:
		return entry{}, "", errors.New("it has no ARN: " + advice)
	case e.ARN == "" && (e.ID == "" || e.Type == ""):
		return entry{}, "", fmt.Errorf("it has neither an arn nor a resourceId and resourceType: query with %q", ConfigQuery)
	}
	for _, property := range o["properties"].Array() {
		if p := members(property); p["name"].Str == "tags" {
			e.Tags = tags(p["data"])
		}
	}
	settings := o["configuration"]
	if settings.Type == gjson.String { // as the API gives it; a snapshot holds an object
		settings = gjson.Parse(settings.Str)
	}
	s := members(settings)
	e.Default = s["isdefault"].Bool() || s["defaultforaz"].Bool()
	e.seen = captured(o["configurationitemcapturetime"])
	e.deleted = strings.HasPrefix(o.text("configurationitemstatus"), "ResourceDeleted") ||
		o["resourcedeletiontime"].Type != gjson.Null ||
		// Config records its own verdicts as if they were resources.
		e.Type == "AWS::Config::ResourceCompliance" || e.Type == "AWS::Config::ConformancePackCompliance"
	return e, source, nil
}

// checkDepth fails unless raw starts with a whole JSON value nested no deeper than MaxDepth.
func checkDepth(raw string) error {
	if input.TooDeep(raw, MaxDepth) {
		return fmt.Errorf("it is nested over the limit of %d levels", MaxDepth)
	}
	dec := jsontext.NewDecoder(strings.NewReader(raw), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if dec.SkipValue() != nil {
		return errors.New("it is not JSON: " + advice)
	}
	return nil
}

// tags reads a map of tags or a list of keys and values. It returns nil for anything else.
func tags(value gjson.Result) map[string]string {
	if value.Type != gjson.JSON {
		return nil
	}
	found := map[string]string{}
	value.ForEach(func(key, tag gjson.Result) bool {
		if tag.IsObject() {
			pair := members(tag)
			key, tag = pair["key"], pair["value"]
		}
		switch {
		case key.Str == "" || redact.ReadName(key.Str).Secret:
		case redact.KeepsEntry(key.Str, tag.String()):
			found[strings.Clone(key.Str)] = strings.Clone(tag.String())
		default:
			found[strings.Clone(key.Str)] = redact.Placeholder
		}
		return true
	})
	return found
}

// related keeps what a resource is attached to or contained in, and not what it holds or merely refers to.
func related(relationships gjson.Result) []string {
	var ids []string
	for _, relationship := range relationships.Array() {
		r := members(relationship)
		how := strings.ToLower(r.text("relationshipname", "name"))
		if !strings.Contains(how, "attached to") && !strings.Contains(how, "contained in") {
			continue
		}
		if id := r.text("resourceid", "resourcename"); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// captured reads a time as version 1 of the AWS CLI prints it, in seconds, or as version 2 does.
func captured(value gjson.Result) time.Time {
	if value.Type == gjson.Number {
		return time.UnixMilli(int64(value.Num * 1000))
	}
	return value.Time()
}
