package forecast

import (
	"slices"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// These are rules of AWS's about the direction of a change, which probing the provider does not show.

// rising lists the settings that AWS lets grow and never shrink, by type.
var rising = map[string][]string{
	"aws_db_instance":                    {"allocated_storage", "engine_version"},
	"aws_dms_replication_instance":       {"allocated_storage", "engine_version"},
	"aws_docdb_cluster":                  {"engine_version"},
	"aws_ebs_volume":                     {"size"},
	"aws_eks_cluster":                    {"version"},
	"aws_eks_node_group":                 {"version"},
	"aws_fsx_openzfs_file_system":        {"storage_capacity"},
	"aws_fsx_windows_file_system":        {"storage_capacity"},
	"aws_instance":                       {"root_block_device.volume_size"},
	"aws_mq_broker":                      {"engine_version"},
	"aws_msk_cluster":                    {"broker_node_group_info.storage_info.ebs_storage_info.volume_size"},
	"aws_neptune_cluster":                {"engine_version"},
	"aws_rds_cluster":                    {"engine_version"},
	"aws_memorydb_cluster":               {"engine_version"},
	"aws_servicequotas_service_quota":    {"value"},
	"aws_elasticache_serverless_cache":   {"major_engine_version"},
	"aws_timestreaminfluxdb_db_instance": {"allocated_storage"},
}

// replacedToFall lists the settings that the provider lowers by replacing the resource.
var replacedToFall = map[string]bool{
	"aws_elasticache_cluster.engine_version":           true,
	"aws_elasticache_replication_group.engine_version": true,
	"aws_fsx_lustre_file_system.storage_capacity":      true,
	"aws_msk_cluster.kafka_version":                    true,
}

func onlyRises(m ownership.Manager) bool { return slices.Contains(rising[m.Type], m.Argument) }

// grewWithinMaximum reports a database that grew no further than its storage may scale, which the provider leaves out of plans.
func grewWithinMaximum(m ownership.Manager, current, wanted setting.Value) bool {
	if m.Type != "aws_db_instance" || m.Argument != "allocated_storage" {
		return false
	}
	maximum := m.Claim.Value("max_allocated_storage")
	return rose(wanted, current) && (maximum == current || rose(current, maximum))
}

// rose reports whether two values are numbers or dotted versions, and the second is the higher.
// A version that only adds detail to the first, as 16.3 does to 16, is not.
func rose(from, to setting.Value) bool {
	low, high := numbers(from), numbers(to)
	n := min(len(low), len(high))
	return slices.Compare(low[:n], high[:n]) < 0
}

func numbers(v setting.Value) []int {
	text, _ := v.Text()
	var all []int
	for field := range strings.SplitSeq(text, ".") {
		if n, err := strconv.Atoi(field); err == nil {
			all = append(all, n)
		}
	}
	return all
}
