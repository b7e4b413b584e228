package main

// present is the seed of a block.
const present = ""

// seeds gives values, by type and argument, where the provider ignores or refuses made-up ones
// for a reason that no validator states. They are inputs: every fact still comes from a plan.
// An argument with one value has it in all code that probes another. One with more is probed with those.
var seeds = map[string]map[string][]string{
	"aws_alb":               loadBalancerSeeds,
	"aws_alb_listener":      listenerSeeds,
	"aws_alb_listener_rule": listenerRuleSeeds,
	"aws_alb_target_group":  targetGroupSeeds,
	"aws_cloudwatch_metric_alarm": {
		"comparison_operator": {"LessThanThreshold"}, "evaluation_periods": {"2"}, "metric_name": {placeholder}, "statistic": {"Sum"},
	},
	"aws_dynamodb_table":          {"attribute": {present}, "hash_key": {placeholder + "a"}, "billing_mode": {"PAY_PER_REQUEST"}},
	"aws_fsx_openzfs_file_system": {"throughput_capacity": {"160", "320"}},
	"aws_kinesis_stream":          {"shard_count": {"2"}},
	"aws_lambda_function":         {"handler": {placeholder}, "runtime": {"python3.13"}},
	"aws_lb":                      loadBalancerSeeds,
	"aws_lb_listener":             listenerSeeds,
	"aws_lb_listener_rule":        listenerRuleSeeds,
	"aws_lb_target_group":         targetGroupSeeds,
	"aws_lightsail_instance":      {"availability_zone": {probeRegion + "a", probeRegion + "b"}},
	"aws_sfn_state_machine":       {"definition": {""}}, // any other is sent to AWS to be checked
	"aws_vpc_ipam":                {"operating_regions.region_name": {probeRegion}},
}

var (
	loadBalancerSeeds = map[string][]string{
		"access_logs.enabled": {"true"}, "connection_logs.enabled": {"true"}, "health_check_logs.enabled": {"true"},
	}
	listenerSeeds     = map[string][]string{"default_action.type": {"forward"}, "default_action.target_group_arn": {placeholder}}
	listenerRuleSeeds = map[string][]string{"action.type": {"forward"}, "action.target_group_arn": {placeholder}}
	targetGroupSeeds  = map[string][]string{
		"port": {"80"}, "protocol": {"HTTP"}, "vpc_id": {placeholder},
		"health_check.protocol": {"HTTP", "HTTPS"}, "stickiness.type": {"lb_cookie", "app_cookie"},
	}
)
