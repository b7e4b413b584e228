package target

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/redact"
)

// RemovedVersions lists the versions or revisions that a call removes from a resource that stays.
// The request gives them in keys of their own, or at the end of the resource's name: "billing:3".
func RemovedVersions(r *cloudtrail.Record, call catalog.Call) []string {
	if call.Verb != "Delete" && call.Verb != "Deregister" {
		return nil
	}
	noun := strings.ToLower(strings.TrimSuffix(call.Noun, "s"))
	named := strings.HasSuffix(noun, "version") || strings.HasSuffix(noun, "revision")
	if !named && !slices.Contains(versioned, call.Prefix+":"+noun) {
		return nil
	}
	request := cloudtrail.View(effect.Applied(r))
	if wrapped := request.Get(call.Name + "Request"); wrapped.IsObject() {
		request = wrapped
	}
	members := request.Map()
	var versions []string
	for _, key := range slices.Sorted(maps.Keys(members)) {
		name, value := strings.ToLower(key), members[key]
		switch {
		case versionKey(name):
			return versionsIn(nil, value)
		case strings.HasPrefix(name, noun) || named && strings.HasSuffix(name, "arn"):
			for _, id := range versionsIn(nil, value) {
				if version := numberAtEnd(id); version != "" {
					versions = append(versions, version)
				}
			}
		}
	}
	return versions
}

// versioned are the nouns whose Delete removes one version if the request names one.
var versioned = []string{
	"batch:jobdefinition", "bedrock:guardrail", "bedrock:prompt", "ecs:taskdefinition", "lambda:function", "quicksight:dashboard",
	"quicksight:template", "quicksight:theme", "ssm:document",
}

func versionKey(name string) bool {
	name = strings.TrimSuffix(name, "s")
	for _, label := range [...]string{"id", "number", "name", "label"} {
		name = strings.TrimSuffix(name, label)
	}
	return name == "qualifier" || strings.HasSuffix(name, "version") || strings.HasSuffix(name, "revision")
}

// versionsIn reads one value, or a list in any of its wrappers. EC2 numbers a list's elements under "tag".
func versionsIn(versions []string, value gjson.Result) []string {
	switch text := value.String(); {
	case value.IsArray():
		for _, item := range value.Array() {
			versions = versionsIn(versions, item)
		}
	case value.IsObject():
		members := value.Map()
		delete(members, "tag")
		for _, key := range slices.Sorted(maps.Keys(members)) {
			versions = versionsIn(versions, members[key])
		}
	case text != "" && !redact.Hidden(text):
		versions = append(versions, text)
	}
	return versions
}

// numberAtEnd gives "3" for "billing:3", but nothing for an ARN whose resource is named by a number.
func numberAtEnd(id string) string {
	i := strings.LastIndexByte(id, ':')
	if i < 0 || strings.Trim(id[i+1:], "0123456789") != "" || strings.HasSuffix(id[:i], ":function") {
		return ""
	}
	return id[i+1:]
}
