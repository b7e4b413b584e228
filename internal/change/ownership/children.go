package ownership

import (
	"slices"

	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

var (
	instanceChildren = []string{"primary_network_interface_id", "root_block_device.volume_id", "ebs_block_device.volume_id"}
	vpcChildren      = []string{"default_security_group_id", "default_route_table_id", "default_network_acl_id"}

	// childAttributes name, by type, the attributes that hold the ids of what AWS makes along with it.
	childAttributes = map[string][]string{
		"aws_instance":              instanceChildren,
		"aws_spot_instance_request": append([]string{"spot_instance_id"}, instanceChildren...),
		"aws_vpc":                   vpcChildren,
		"aws_default_vpc":           vpcChildren,
		"aws_nat_gateway":           {"network_interface_id"},
		"aws_vpc_endpoint":          {"network_interface_ids"},
		"aws_efs_mount_target":      {"network_interface_id"},
		"aws_eks_cluster":           {"vpc_config.cluster_security_group_id"},
		"aws_ec2_transit_gateway":   {"association_default_route_table_id", "propagation_default_route_table_id"},
	}
)

func children(in *state.Instance) []string {
	paths := childAttributes[in.Type]
	if paths == nil {
		return nil
	}
	var ids []string
	for _, a := range in.Attributes {
		if len(ids) < maxListed && slices.Contains(paths, a.Path) && target.Generated(a.Value) {
			ids = append(ids, a.Value)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
