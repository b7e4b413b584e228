package ownership

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// Child is a resource that AWS made for a managed one, whose state lists it.
type Child struct {
	// Prefix and Kind are its IAM service and type. A generated id needs neither.
	Prefix string `json:"prefix,omitempty"`
	Kind   string `json:"kind,omitempty"`
	Name   string `json:"name"` // a target.ShortName
	// Block is the block of the managed resource that has some of the child's settings, if any does.
	Block string `json:"block,omitempty"`
}

// Made reports whether ref is one of the instance's children. It is false for a nil claim.
func (c *Claim) Made(ref target.Ref) bool {
	_, ok := c.Child(ref)
	return ok
}

// Child finds the child that ref names. A nil claim has none.
func (c *Claim) Child(ref target.Ref) (Child, bool) {
	if c == nil {
		return Child{}, false
	}
	for _, child := range c.Children {
		sameKind := child.Prefix == "" || child.Prefix == ref.Prefix && child.Kind == cmp.Or(ref.Kind, child.Kind)
		if child.Name == ref.Name && sameKind {
			return child, true
		}
	}
	return Child{}, false
}

// Argument gives the managed resource's path for a setting of the child: root_block_device.volume_size for size.
func (child Child) Argument(name string) (string, bool) {
	argument, ok := blockArguments[child.Block][name]
	return child.Block + "." + argument, ok
}

// Shares reports whether a path is one that Argument gives.
func (child Child) Shares(path string) bool {
	return child.Block != "" && strings.HasPrefix(path, child.Block+".")
}

// blockArguments gives, by block, the argument for each setting of a child.
var blockArguments = map[string]map[string]string{
	"root_block_device": {"size": "volume_size", "type": "volume_type", "iops": "iops", "throughput": "throughput"},
	"scaling_config":    {"min_size": "min_size", "max_size": "max_size", "desired_capacity": "desired_size"},
}

// makers finds the claims that have ref as a child.
func (j *joiner) makers(ref target.Ref, candidates []Candidate) []fit {
	var fits []fit
	for _, c := range candidates {
		if !c.Made(ref) {
			continue
		}
		if f, ok := j.scope(c, ref); ok {
			fits = append(fits, f)
		}
	}
	return best(fits)
}

var (
	instanceChildren = attributes{"primary_network_interface_id", "root_block_device.volume_id", "ebs_block_device.volume_id"}
	vpcChildren      = attributes{"default_security_group_id", "default_route_table_id", "default_network_acl_id", "ipv6_association_id"}
	imageChildren    = attributes{"root_snapshot_id", "ebs_block_device.snapshot_id"}
	oneInterface     = attributes{"network_interface_id"}
	interfaces       = attributes{"network_interface_ids"}
	masterSecret     = attributes{"master_user_secret.secret_arn"}
	endpointChildren = attributes{"vpc_endpoint.vpc_endpoint_id", "vpc_endpoint.network_interface.network_interface_id"}

	// childAttributes name, by type, the attributes that hold the ids, ARNs or names of what AWS makes along with it.
	childAttributes = map[string]attributes{
		"aws_ami_copy":                           imageChildren,
		"aws_ami_from_instance":                  imageChildren,
		"aws_appautoscaling_policy":              {"alarm_arns"},
		"aws_batch_compute_environment":          {"ecs_cluster_arn"},
		"aws_cloudhsm_v2_cluster":                {"security_group_id"},
		"aws_cloudhsm_v2_hsm":                    {"hsm_eni_id"},
		"aws_cloudwatch_event_connection":        {"secret_arn"},
		"aws_db_instance":                        masterSecret,
		"aws_default_vpc":                        vpcChildren,
		"aws_directory_service_directory":        {"security_group_id"},
		"aws_docdb_cluster":                      masterSecret,
		"aws_dx_gateway_association":             {"transit_gateway_attachment_id"},
		"aws_ec2_fleet":                          {"fleet_instance_set.instance_ids"},
		"aws_ec2_instance_connect_endpoint":      interfaces,
		"aws_ec2_transit_gateway":                {"association_default_route_table_id", "propagation_default_route_table_id"},
		"aws_efs_mount_target":                   oneInterface,
		"aws_eks_cluster":                        {"vpc_config.cluster_security_group_id"},
		"aws_eks_node_group":                     {"resources.autoscaling_groups.name", "resources.remote_access_security_group_id"},
		"aws_elastic_beanstalk_environment":      {"autoscaling_groups", "instances", "launch_configurations", "load_balancers", "queues"},
		"aws_elasticache_replication_group":      {"member_clusters"},
		"aws_fsx_file_cache":                     interfaces,
		"aws_fsx_lustre_file_system":             interfaces,
		"aws_fsx_ontap_file_system":              interfaces,
		"aws_fsx_openzfs_file_system":            {"network_interface_ids", "root_volume_id"},
		"aws_fsx_windows_file_system":            interfaces,
		"aws_gamelift_game_server_group":         {"auto_scaling_group_arn"},
		"aws_instance":                           instanceChildren,
		"aws_m2_environment":                     {"load_balancer_arn"},
		"aws_medialive_channel":                  {"vpc.network_interface_ids"},
		"aws_nat_gateway":                        {"network_interface_id", "route_table_id", "regional_nat_gateway_address.network_interface_id"},
		"aws_network_interface":                  {"attachment.attachment_id"},
		"aws_rds_cluster":                        masterSecret,
		"aws_redshift_cluster":                   {"master_password_secret_arn"},
		"aws_redshift_endpoint_access":           endpointChildren,
		"aws_redshiftserverless_endpoint_access": endpointChildren,
		"aws_redshiftserverless_namespace":       {"admin_password_secret_arn"},
		"aws_redshiftserverless_workgroup":       {"endpoint.vpc_endpoint.vpc_endpoint_id"},
		"aws_rum_app_monitor":                    {"cw_log_group"},
		"aws_s3files_mount_target":               oneInterface,
		"aws_s3outposts_endpoint":                {"network_interfaces.network_interface_id"},
		"aws_sagemaker_domain":                   {"home_efs_file_system_id"},
		"aws_sagemaker_notebook_instance":        oneInterface,
		"aws_sagemaker_workforce":                {"workforce_vpc_config.vpc_endpoint_id"},
		"aws_securitylake_subscriber":            {"resource_share_arn"},
		"aws_spot_instance_request":              append(attributes{"spot_instance_id"}, instanceChildren...),
		"aws_subnet":                             {"ipv6_cidr_block_association_id"},
		"aws_synthetics_canary":                  {"engine_arn"},
		"aws_timestreaminfluxdb_db_cluster":      {"influx_auth_parameters_secret_arn"},
		"aws_timestreaminfluxdb_db_instance":     {"influx_auth_parameters_secret_arn"},
		"aws_vpc":                                vpcChildren,
		"aws_vpc_endpoint":                       interfaces,
		"aws_vpc_ipam":                           {"private_default_scope_id", "public_default_scope_id", "default_resource_discovery_id", "default_resource_discovery_association_id"},
		"aws_vpc_route_server_endpoint":          {"eni_id"},
		"aws_vpn_concentrator":                   {"transit_gateway_attachment_id"},
		"aws_vpn_connection":                     {"transit_gateway_attachment_id", "preshared_key_arn"},
		"aws_workspaces_directory":               {"workspace_security_group_id"},
	}

	// cloudControlChildren holds the same for the awscc provider, which has CloudFormation's names for them.
	cloudControlChildren = map[string]attributes{
		"awscc_ec2_vpc":          {"default_security_group", "default_network_acl"},
		"awscc_ec2_vpc_endpoint": interfaces,
		"awscc_eks_cluster":      {"cluster_security_group_id"},
	}

	// childKinds says what is known of a child from the attribute that lists it.
	childKinds = map[string]Child{
		"root_block_device.volume_id":       {Block: "root_block_device"},
		"resources.autoscaling_groups.name": {Prefix: "autoscaling", Kind: "autoscalinggroup", Block: "scaling_config"},
		"autoscaling_groups":                {Prefix: "autoscaling", Kind: "autoscalinggroup"},
		"launch_configurations":             {Prefix: "autoscaling", Kind: "launchconfiguration"},
		"load_balancers":                    {Prefix: "elasticloadbalancing", Kind: "loadbalancer"},
		"queues":                            {Prefix: "sqs", Kind: "queue"},
		"member_clusters":                   {Prefix: "elasticache", Kind: "cluster"},
		"cw_log_group":                      {Prefix: "logs", Kind: "log-group"},
	}
)

func children(in *state.Instance) []Child {
	paths := childAttributes[in.Type]
	if terraform.IsCloudControl(in.Type) {
		paths = cloudControlChildren[in.Type]
	}
	if paths == nil {
		return nil
	}
	var all []Child
	for _, a := range in.Attributes {
		if len(all) == maxListed || !slices.Contains(paths, a.Path) {
			continue
		}
		child := childKinds[a.Path]
		child.Name = short(a.Value)
		if arn, ok := catalog.ParseARN(a.Value); ok && arn.Kind != nil {
			child.Prefix, child.Kind = arn.Prefix, arn.Kind.Name
		}
		if child.Prefix != "" || target.Generated(child.Name) {
			all = append(all, child)
		}
	}
	slices.SortFunc(all, func(a, b Child) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(all)
}
