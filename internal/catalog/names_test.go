package catalog

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryDerivedNameIsAnArgument(t *testing.T) {
	for line := range strings.Lines(string(names)) {
		r := row(strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
		for _, entry := range slices.Concat(list(r.field(2)), list(r.field(3))) {
			name := entry[strings.IndexByte(entry, '=')+1:]
			if _, ok := TerraformArgument(r[0], name); !ok && name != "" {
				t.Errorf("%s of %s: no argument %s", r[1], r[0], name)
			}
		}
	}
}

func TestEveryRenameNamesAnArgumentOfItsService(t *testing.T) {
	byPrefix := map[string][]string{}
	for line := range strings.Lines(string(types)) {
		fields := strings.Split(line, "\t")
		byPrefix[fields[1]] = append(byPrefix[fields[1]], fields[0])
	}
	for input, candidates := range renames() {
		prefix, _, _ := strings.Cut(input, " ")
		used := slices.ContainsFunc(byPrefix[prefix], func(typ string) bool {
			_, ok := TerraformArgument(typ, candidates[len(candidates)-1])
			return ok
		})
		if !used {
			t.Errorf("no type has an argument for %s", input)
		}
	}
}

func TestInputs(t *testing.T) {
	for _, tc := range []struct{ typ, call, input, want, rest string }{
		{"aws_lb_listener", "elasticloadbalancing:ModifyListener", "default_actions", "default_action", ""},
		{"aws_alb", "elasticloadbalancing:ModifyLoadBalancerAttributes", "attributes[idle_timeout.timeout_seconds]", "idle_timeout", ""},
		{"aws_rds_cluster", "rds:ModifyDBCluster", "master_user_password", "master_password", ""},
		{"aws_db_parameter_group", "rds:ModifyDBParameterGroup", "parameters[a.b]", "parameter", "[a.b]"},
		{"aws_glue_job", "glue:UpdateJob", "job_update.command.python_version", "command.python_version", ""},
		{"aws_s3_bucket_cors_configuration", "s3:PutBucketCors", "cors_configuration.cors_rule.max_age_seconds", "cors_rule", ".max_age_seconds"},
		{"aws_instance", "ec2:ModifyVolume", "iops", "", ""}, // of any of its volumes
		{"aws_wafv2_ip_set", "wafv2:UpdateIPSet", "scope", "", ""},
	} {
		prefix, call, _ := strings.Cut(tc.call, ":")
		if a, rest, _ := InputsOf(tc.typ, prefix, call).Argument(tc.input); a.Name != tc.want || rest != tc.rest {
			t.Errorf("%s of %s: got %q and %q, want %q and %q", tc.input, tc.call, a.Name, rest, tc.want, tc.rest)
		}
	}
}
