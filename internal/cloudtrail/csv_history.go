package cloudtrail

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

// CSVCaveat says what a record with FromCSV set cannot tell.
const CSVCaveat = "the event-history CSV has no role ARN and no request, so it cannot show that a pipeline made a call, or what the call set"

// The columns of the console's event-history download, as the console spells them.
const (
	userColumn      column = "User name"
	keyColumn       column = "AWS access key"
	timeColumn      column = "Event time"
	sourceColumn    column = "Event source"
	nameColumn      column = "Event name"
	regionColumn    column = "AWS region"
	addressColumn   column = "Source IP address"
	agentColumn     column = "User agent"
	errorColumn     column = "Error code"
	resourcesColumn column = "Resources"
	idColumn        column = "Event ID"
	readOnlyColumn  column = "Read-only"
	typeColumn      column = "Event type"
	accountColumn   column = "Recipient Account Id"
	categoryColumn  column = "Event category"
)

var historyLayout = layout{
	// Without the error code, a refused call would pass for a change.
	needed: []column{timeColumn, sourceColumn, nameColumn, userColumn, errorColumn},
	optional: []column{
		keyColumn, regionColumn, addressColumn, agentColumn, resourcesColumn,
		idColumn, readOnlyColumn, typeColumn, accountColumn, categoryColumn,
	},
	advice: "download event history again and keep every column, or " + exportAdvice,
	take:   takeOne(row.historyRecord),
}

// historyRecord goes through parser.record, so that a row is checked and redacted like any other record.
func (r row) historyRecord() (*Record, error) {
	account, err := parseAccount(r(accountColumn))
	if err != nil {
		return nil, err
	}
	resources, err := r.resources()
	if err != nil {
		return nil, err
	}
	// Only an IAM user and the root user have long-term keys. Any other name may be a session's, which its opener chose.
	var kind string
	if strings.HasPrefix(r(keyColumn), "AKIA") && r(userColumn) != "root" {
		kind = "IAMUser"
	}
	// A service's name in place of an address vouches for a call only if no person is behind it,
	// which a row that names a user cannot show.
	address := r(addressColumn)
	if r(userColumn) != "" && (strings.Contains(address, ".amazonaws.com") || strings.HasSuffix(address, ".aws.internal")) {
		address = ""
	}
	text := func(name, value string) node { return node{name: name, kind: '"', text: value} }
	p := newParser()
	defer p.release()
	record, err := p.record(&node{kind: '{', kids: []node{
		text("eventID", r(idColumn)), text("eventTime", r(timeColumn)),
		text("eventSource", r(sourceColumn)), text("eventName", r(nameColumn)),
		text("eventType", r(typeColumn)), text("eventCategory", r(categoryColumn)),
		text("awsRegion", r(regionColumn)), text("recipientAccountId", account),
		text("sourceIPAddress", address), text("userAgent", r(agentColumn)),
		text("errorCode", r(errorColumn)), text("readOnly", r(readOnlyColumn)),
		{name: "userIdentity", kind: '{', kids: []node{
			text("type", kind), text("userName", r(userColumn)), text("accessKeyId", r(keyColumn)),
		}},
		resources,
	}})
	if err != nil {
		return nil, err
	}
	record.FromCSV = true
	return record, nil
}

// parseAccount undoes what a spreadsheet does to an account id that it takes for a number, where that can be undone.
func parseAccount(cell string) (string, error) {
	const digits = 12
	id := strings.TrimSuffix(strings.TrimSuffix(strings.Trim(cell, `='"`), ".00"), ".0")
	id = strings.Map(func(c rune) rune {
		if strings.ContainsRune("-,.' \u00a0\u202f", c) {
			return -1
		}
		return c
	}, id)
	switch {
	case id == "":
		return "", nil
	case len(id) > digits || strings.Trim(id, "0123456789") != "":
		return "", fmt.Errorf("%s %.40q is not 12 digits: if a spreadsheet rounded it, use the file as it was downloaded", accountColumn, cell)
	}
	return strings.Repeat("0", digits-len(id)) + id, nil
}

// resources files each listed resource under the key that a record would give it, such as securityGroupId.
// The list holds all that a call mentions, so it is the keys that tell the changed resource from the others.
// They stand as the service's details, since they are AWS's account of the call and not the caller's request.
func (r row) resources() (node, error) {
	var listed []struct {
		Type string `json:"resourceType"`
		Name string `json:"resourceName"`
	}
	if err := json.Unmarshal([]byte(cmp.Or(r(resourcesColumn), "[]")), &listed, json.MatchCaseInsensitiveNames(true)); err != nil {
		// The library's words would quote the cell.
		return node{}, fmt.Errorf("the %s cell is not a JSON list of resourceType and resourceName", resourcesColumn)
	}
	details, places := node{name: "serviceEventDetails"}, map[string]int{}
	for _, resource := range listed {
		if resource.Name == "" {
			continue
		}
		key := cmp.Or(resource.Type[strings.LastIndexByte(resource.Type, ':')+1:], "Resource") + nameLabel(resource.Name)
		if _, ok := places[key]; !ok {
			places[key] = len(details.kids)
			details.kind, details.kids = '{', append(details.kids, node{name: key, kind: '['})
		}
		list := &details.kids[places[key]]
		list.kids = append(list.kids, node{kind: '"', text: resource.Name})
	}
	return details, nil
}

// nameLabel says what sort of name a resource is listed by. An id ends in a long run of hex digits, or is IAM's.
func nameLabel(name string) string {
	last := name[strings.LastIndexByte(name, '-')+1:]
	switch {
	case strings.HasPrefix(name, "arn:"):
		return "Arn"
	case last != name && len(last) >= 8 && strings.Trim(last, "0123456789abcdef") == "",
		len(name) >= 20 && name[0] == 'A' && name[3] == 'A' && name == strings.ToUpper(name):
		return "Id"
	}
	return "Name"
}
