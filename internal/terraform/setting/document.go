package setting

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxDocumentDepth bounds the nesting of a document that is put in normal form. Below it, the spelling counts.
const maxDocumentDepth = 32

// parseDocument reads a JSON object. IAM also logs them URL-encoded.
func parseDocument(text string) (gjson.Result, bool) {
	text = strings.TrimSpace(text)
	if len(text) > 3 && strings.EqualFold(text[:3], "%7B") {
		text, _ = url.QueryUnescape(text)
	}
	if !strings.HasPrefix(text, "{") || !gjson.Valid(text) {
		return gjson.Result{}, false
	}
	return gjson.Parse(text), true
}

func isPolicy(document gjson.Result) bool { return document.Get("Statement").Exists() }

// ofDocument gives one value to each meaning of a document.
func ofDocument(document gjson.Result) Value {
	return digest(normal(document, "", isPolicy(document), 0))
}

// normal sorts an object's members. In a policy it also overlooks what IAM does: the order of a list,
// a lone element in the place of its list, an empty Sid, and an account in the place of its root user.
func normal(value gjson.Result, name string, policy bool, depth int) string {
	var parts []string
	switch {
	case depth > maxDocumentDepth:
		return value.Raw
	case value.IsObject():
		for key, member := range value.ForEach {
			if !policy || key.Str != "Sid" || member.Str != "" {
				parts = append(parts, strconv.Quote(key.Str)+":"+normal(member, key.Str, policy, depth+1))
			}
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	case value.IsArray():
		for _, element := range value.ForEach {
			parts = append(parts, normal(element, name, policy, depth+1))
		}
		if policy {
			slices.Sort(parts)
			parts = slices.Compact(parts)
			if len(parts) == 1 {
				return parts[0]
			}
		}
		return "[" + strings.Join(parts, ",") + "]"
	case policy && name == "AWS":
		return strconv.Quote(accountOfRoot(value.String()))
	case policy || value.Type == gjson.String:
		return strconv.Quote(value.String())
	}
	return value.Raw
}

// accountOfRoot gives the account's id for the ARN of its root user, and any other principal as it is.
func accountOfRoot(principal string) string {
	if fields := strings.Split(principal, ":"); len(fields) == 6 && fields[2] == "iam" && fields[5] == "root" {
		return fields[4]
	}
	return principal
}
