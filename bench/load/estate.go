package load

import (
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// teams each own one state, which holds an equal run of the resources.
var teams = []string{"platform", "payments", "search", "data"}

// A resource is known by its number. Resource 0 is a security group.
type resource int

func (r resource) kind() *kind { return &kinds[int(r)%len(kinds)] }

// fill writes the resource's names into one of its kind's templates, along with a number that varies.
func (r resource) fill(template string, number int) string {
	id := fmt.Sprintf(r.kind().id, int(r))
	template = strings.ReplaceAll(template, "$ARN", r.kind().arn)
	template = strings.ReplaceAll(template, "$HERE", region+":"+account)
	template = strings.ReplaceAll(template, "$ACCOUNT", account)
	return strings.ReplaceAll(strings.ReplaceAll(template, "$ID", id), "$N", fmt.Sprint(number))
}

// block is the resource as a state file has it, indented as Terraform would. tags are the members of a JSON object.
func (r resource) block(tags string) string {
	block := jsontext.Value(fmt.Sprintf(`{"module":"module.service[\"s%d\"]","mode":"managed","type":%q,"name":"r%d",`+
		`"provider":"provider[\"registry.terraform.io/hashicorp/aws\"]","instances":[{"schema_version":0,`+
		`"attributes":{%s,"region":%q,"tags":{%s},"tags_all":{%[6]s}},"sensitive_attributes":[]}]}`,
		int(r)/len(kinds), r.kind().terraform, int(r)%len(kinds), r.fill(`"arn":"$ARN",`+r.kind().attributes, 0), region, tags))
	if err := block.Indent(jsontext.WithIndentPrefix("    "), jsontext.WithIndent("  ")); err != nil {
		panic(fmt.Sprintf("load: the attributes of %s are not JSON: %v", r.kind().terraform, err))
	}
	return "\n    " + string(block)
}

// writeState writes a state that holds the resources from first up to end.
func writeState(w io.Writer, lineage string, first, end int, block func(resource) string) error {
	opening := fmt.Sprintf(`{"version":4,"terraform_version":"1.11.4","serial":1,"lineage":%q,"outputs":{},"resources":[`, lineage)
	return writeList(w, opening, "]}\n", first, end, func(n int) string { return block(resource(n)) })
}

func (t *Trail) writeEstate() error {
	owners, states := "owners:\n", "states:\n"
	for i, team := range teams {
		owners += fmt.Sprintf("  - {name: %s, slack: \"#%[1]s\"}\n", team)
		states += fmt.Sprintf("  - {name: %s, source: %[1]s.tfstate, owner: %[1]s, pipeline: infra, account: %q, region: %s}\n", team, account, region)
		err := create(t.Dir, team+".tfstate", func(w io.Writer) error {
			first, end := i*t.Resources/len(teams), (i+1)*t.Resources/len(teams)
			return writeState(w, team, first, end, func(r resource) string { return r.block(fmt.Sprintf(`"team":%q`, team)) })
		})
		if err != nil {
			return err
		}
	}
	return create(t.Dir, "driftledger.yaml", func(w io.Writer) error {
		const pipelines = "pipelines:\n  - {name: infra, roles: [\"arn:aws:iam::*:role/terraform-apply\"], sessions: [\"gha-*\"]}\n"
		_, err := io.WriteString(w, "version: 1\ndefault_owner: platform\n"+pipelines+owners+states)
		return err
	})
}
