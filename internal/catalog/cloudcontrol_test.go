package catalog

import "testing"

func TestCloudControlTypes(t *testing.T) {
	for name, want := range map[string][2]string{
		"awscc_s3_bucket":               {"aws_s3_bucket", "s3"},
		"awscc_logs_log_group":          {"aws_cloudwatch_log_group", "logs"},
		"awscc_ec2_vpc":                 {"aws_vpc", "ec2"},
		"awscc_events_rule":             {"aws_cloudwatch_event_rule", "events"},
		"awscc_eks_nodegroup":           {"aws_eks_node_group", "eks"},
		"awscc_networkfirewall_novelty": {"aws_networkfirewall_novelty", "network-firewall"},
	} {
		if got := CloudControlType(name); got.Name != want[0] || got.Prefix != want[1] {
			t.Errorf("%s is %s of %s, want %v", name, got.Name, got.Prefix, want)
		}
	}
	for _, typ := range cloudControlTypes {
		if _, ok := TerraformType(typ); !ok {
			t.Errorf("%s is no type", typ)
		}
	}
}
