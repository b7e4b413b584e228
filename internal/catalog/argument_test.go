package catalog

import (
	"slices"
	"strings"
	"testing"
)

func mustFindArgument(t *testing.T, address string) Argument {
	t.Helper()
	typ, name, _ := strings.Cut(address, ".")
	a, ok := TerraformArgument(typ, name)
	if !ok {
		t.Fatalf("%s is not in the catalog", address)
	}
	return a
}

// The schema says nothing of these, or the opposite. Only the provider's plans do.
func TestOmittedArguments(t *testing.T) {
	for want, addresses := range map[Omission]string{
		Reset: `aws_autoscaling_group.tag aws_cloudtrail.advanced_event_selector aws_cloudtrail.insight_selector
			aws_db_parameter_group.parameter aws_default_network_acl.egress aws_default_network_acl.ingress
			aws_elasticache_parameter_group.parameter aws_lambda_function.dead_letter_config
			aws_lambda_function.environment aws_lambda_function.file_system_config aws_lambda_function.vpc_config
			aws_rds_cluster_parameter_group.parameter`,
		Kept: `aws_cloudwatch_event_rule.state aws_dynamodb_table.point_in_time_recovery
			aws_dynamodb_table.server_side_encryption aws_dynamodb_table.ttl aws_ecs_cluster.setting
			aws_lambda_function.ephemeral_storage aws_lambda_function.logging_config aws_lambda_function.tracing_config
			aws_lb_target_group.health_check aws_lb_target_group.stickiness`,
		Undetermined: `aws_lb.access_logs`, // the block stays, and only some of its content is reset
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := mustFindArgument(t, address).Omitted; got != want {
				t.Errorf("%s: Omitted = %d, want %d", address, got, want)
			}
		}
	}
}

func TestBlocksOfBucketsAndInstancesAreKept(t *testing.T) {
	for _, typ := range []string{"aws_s3_bucket", "aws_instance"} {
		blocks := 0
		for a := range TerraformArguments(typ) {
			// A launch template is where an instance came from, and the provider cannot plan it without AWS.
			if a.Form != Block && a.Form != Blocks || strings.Contains(a.Name, ".") || a.Name == "launch_template" {
				continue
			}
			blocks++
			if a.Omitted != Kept {
				t.Errorf("%s.%s: Omitted = %d, want Kept", typ, a.Name, a.Omitted)
			}
		}
		if blocks < 5 {
			t.Errorf("%s has only %d blocks", typ, blocks)
		}
	}
}

func TestTerraformArgument(t *testing.T) {
	for address, want := range map[string]Argument{
		"aws_lambda_function.timeout":                        {Form: Number, Omitted: Reset, Default: "3", Probed: true},
		"aws_lambda_function.reserved_concurrent_executions": {Form: Number, Omitted: Reset, Default: "-1", Probed: true},
		"aws_lambda_function.environment.variables":          {Form: Map, Omitted: Reset, Probed: true},
		"aws_lambda_function.layers":                         {Form: List, Omitted: Reset, Probed: true},
		"aws_lambda_function.vpc_config.subnet_ids":          {Form: Set, Required: true, Probed: true},
		"aws_lb_target_group.health_check.matcher":           {Form: String, Omitted: Kept, Probed: true},
		"aws_lb_target_group.health_check.enabled":           {Form: Bool, Omitted: Reset, Default: "true", Probed: true},
		"aws_instance.ami":                                   {Form: String, Omitted: Kept, Replaces: true, Probed: true},
		"aws_instance.root_block_device.volume_size":         {Form: Number, Omitted: Kept, Probed: true},
		"aws_instance.root_block_device.encrypted":           {Form: Bool, Omitted: Kept, Replaces: true, Probed: true},
		"aws_db_instance.password":                           {Form: String, Omitted: Reset, Sensitive: true, Probed: true},
		"aws_db_instance.password_wo":                        {Form: String, Sensitive: true, WriteOnly: true},
		"aws_security_group.ingress":                         {Form: Blocks, Omitted: Kept, Probed: true},
		"aws_security_group.description": {
			Form: String, Omitted: Reset, Default: "Managed by Terraform", Replaces: true, Probed: true,
		},
		// Only some changes inside it replace the instance.
		"aws_instance.root_block_device": {Form: Block, Omitted: Kept},
		// The schema calls the next one computed, and puts no limit on the one after it.
		"aws_s3_bucket_lifecycle_configuration.transition_default_minimum_object_size": {
			Form: String, Omitted: Reset, Default: "all_storage_classes_128K", Probed: true,
		},
		"aws_s3_bucket_lifecycle_configuration.rule.expiration": {Form: Block, Omitted: Reset, Probed: true},
	} {
		_, want.Name, _ = strings.Cut(address, ".")
		if got := mustFindArgument(t, address); got != want {
			t.Errorf("%s:\n got %+v\nwant %+v", address, got, want)
		}
	}
	for _, name := range []string{"arn", "id", "tags_all", "timeouts", "matcher", "health_check.", ""} {
		if _, ok := TerraformArgument("aws_lb_target_group", name); ok {
			t.Errorf("%q is an argument of a target group", name)
		}
	}
}

func TestEveryArgumentIsWellFormed(t *testing.T) {
	for line := range strings.Lines(string(types)) {
		typ, _, _ := strings.Cut(line, "\t")
		for a := range TerraformArguments(typ) {
			if found, _ := TerraformArgument(typ, a.Name); found != a {
				t.Errorf("%s.%s is listed, and a lookup gives %+v", typ, a.Name, found)
			}
			if !slices.Contains([]Form{String, Number, Bool, Map, List, Set, Block, Blocks}, a.Form) ||
				a.Required && a.Omitted != Undetermined || a.Default != "" && a.Omitted != Reset || strings.Count(a.Name, ".") > 2 {
				t.Errorf("%s has %+v", typ, a)
			}
		}
	}
}
