package inventory_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

const (
	vpc      = "arn:aws:ec2:eu-west-1:111111111111:vpc/vpc-1"
	explored = `{"Arn":"` + vpc + `","ResourceType":"ec2:vpc","Properties":[{"Name":"tags","Data":[{"Key":"team","Value":"café"}]}]}`
	lastPage = `{"Resources":[` + explored + `]}`
	midPage  = `{"NextToken":"n","Resources":[` + explored + `]}`
)

func TestRead(t *testing.T) {
	type resource = inventory.Resource
	const account, region = "111111111111", "eu-west-1"
	team := map[string]string{"team": "café"}
	found := resource{ARN: vpc, Type: "ec2:vpc", Account: account, Region: region, Tags: team}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lastPage + "\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		in      string
		source  inventory.Source
		want    resource
		partial bool
	}{
		"pages that overlap": {midPage + "\n" + lastPage, inventory.ResourceExplorer, found, false},
		"a page missing":     {midPage, inventory.ResourceExplorer, found, true},
		"a capped search":    {`{"Count":{"Complete":false},"Resources":[` + explored + `]}`, inventory.ResourceExplorer, found, true},
		"BOM":                {"\ufeff" + lastPage, inventory.ResourceExplorer, found, false},
		"UTF-16":             {wide, inventory.ResourceExplorer, found, false},
		"tagging": {`{"PaginationToken":"","ResourceTagMappingList":[{"ResourceARN":" ` + vpc + `","Tags":[{"Key":"team","Value":"café"}]}]}`,
			inventory.Tagging, resource{ARN: vpc, Account: account, Region: region, Tags: team}, false},
		"a group": {`{"Resources":[{"Identifier":{"ResourceArn":"` + vpc + `"}}],"ResourceIdentifiers":[{"ResourceArn":"` + vpc + `"}]}`,
			inventory.Tagging, resource{ARN: vpc, Account: account, Region: region}, false},
		"a query": {`{"Results":["{\"arn\":\"` + vpc + `\",\"tags\":[{\"key\":\"team\",\"value\":\"café\"}],\"configuration\":{\"isDefault\":true}}"]}`,
			inventory.Config, resource{ARN: vpc, Account: account, Region: region, Tags: team, Default: true}, false},
		"discovered": {`{"resourceIdentifiers":[{"resourceType":"T","resourceId":"a"},{"resourceType":"T","resourceId":"b","resourceDeletionTime":1.5}]}`,
			inventory.Config, resource{ID: "a", Type: "T"}, false},
		"history": {`{"configurationItems":[
			{"resourceType":"T","resourceId":"a","configurationItemCaptureTime":2,"configurationItemStatus":"ResourceDeleted"},
			{"resourceType":"T","resourceId":"a","configurationItemCaptureTime":1},
			{"resourceType":"T","resourceId":"b","awsRegion":"global","configuration":"{\"isDefault\":true}","relationships":[
				{"resourceId":"i-1","relationshipName":"Is attached to Instance"},{"resourceId":"x","relationshipName":"Contains Subnet"}]}]}`,
			inventory.Config, resource{ID: "b", Type: "T", Default: true, Related: []string{"i-1"}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := read(c.in)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff([]resource{c.want}, slices.Collect(got.All())); diff != "" {
				t.Error(diff)
			}
			if got.Source != c.source || got.Source.Blind() == "" || (got.Partial != "") != c.partial {
				t.Errorf("source %q, partial %q", got.Source, got.Partial)
			}
		})
	}
}

func TestReadRefuses(t *testing.T) {
	for want, in := range map[string]string{
		"it is empty":             " \n",
		"reply 2 is cut short":    lastPage + lastPage[:40],
		"not JSON at byte 0":      "RESOURCES\tarn",
		"not a JSON object":       `["arn"]`,
		"no list of resources":    `{"Records":[]}`,
		"Cloud Control":           `{"ResourceDescriptions":[]}`,
		"resources[0]: it has no": `{"version":4,"resources":[{"type":"aws_vpc"}]}`,
		"query with":              `{"Results":["{\"COUNT(*)\":3}"]}`,
		"128 levels":              `{"Resources":[` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `]}`,
		"16 MiB":                  `{"Resources":["` + strings.Repeat("a", inventory.MaxItemSize+9) + `"]}`,
	} {
		if _, err := read(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func read(text string) (*inventory.Inventory, error) {
	var pages inventory.Builder
	if err := pages.Read(strings.NewReader(text)); err != nil {
		return nil, err
	}
	return pages.Inventory(), nil
}
