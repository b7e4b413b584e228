package severity

import (
	"slices"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// turnedOff reports whether an edit removes or disables a setting. Of a new resource, it reports what
// clients send by default, so callers leave those out.
func turnedOff(e edit.Edit) bool {
	switch strings.ToLower(e.Value) {
	case "false", "disabled", "suspended", "none", "off":
		return !strings.Contains(name(e), "disable")
	}
	return e.Op == edit.Remove
}

// offSwitch finds a setting about one of the topics that the call turned off.
func (c *change) offSwitch(topics ...string) bool {
	if c.whole(edit.Add) {
		return false
	}
	return c.states(func(e edit.Edit) bool {
		path := name(e)
		if path == "attributes" { // a load balancer's, such as access_logs.s3.enabled
			path = e.Key()
		}
		// Within a block, only the block's own switch counts: bucket_key_enabled is not encryption.
		if i := strings.LastIndexByte(path, '.'); i >= 0 && !slices.Contains([]string{"enabled", "status", "level"}, path[i+1:]) {
			path = path[i+1:]
		}
		return containsAny(path, topics...) && turnedOff(e)
	})
}

func encryptionOff(c *change) string {
	if c.is("kms", "DisableKey", "DeleteImportedKeyMaterial") {
		return "makes an encryption key unusable"
	}
	cleared := c.states(func(e edit.Edit) bool {
		return strings.HasPrefix(e.Setting, "kms_") && strings.Contains(e.Setting, "key_") && e.Result == setting.Absent && e.Before.Differs(setting.Absent)
	})
	if cleared || c.offSwitch("encrypt", "kms_key", "sse_enabled") {
		return "turns off encryption"
	}
	return ""
}

func loggingOff(c *change) string {
	switch {
	case c.is("cloudtrail", "StopLogging", "DeleteTrail", "DeleteEventDataStore", "StopEventDataStoreIngestion"),
		c.is("config", "StopConfigurationRecorder", "DeleteConfigurationRecorder", "DeleteDeliveryChannel"),
		c.is("cloudtrail", "PutEventSelectors") && c.offSwitch(edit.ManagementWrites),
		c.is("ec2", "DeleteFlowLogs"),
		c.is("route53", "DeleteQueryLoggingConfig"),
		c.is("s3", "PutBucketLogging") && c.complete() && !slices.ContainsFunc(c.Stated, func(e edit.Edit) bool { return strings.HasSuffix(e.Setting, "target_bucket") }),
		c.offSwitch("logging", "access_log", "logs_exports", "log_file_validation", "multi_region_trail", "global_service_events"):
		return "turns off logging"
	case c.is("guardduty", "DeleteDetector"), c.is("securityhub", "DisableSecurityHub"), c.is("macie2", "DisableMacie"),
		c.is("access-analyzer", "DeleteAnalyzer"),
		c.is("guardduty", "UpdateDetector") && slices.ContainsFunc(c.Stated, func(e edit.Edit) bool { return e.Setting == "enable" && turnedOff(e) }):
		return "turns off security monitoring"
	}
	return ""
}

// stores lists, by service, the endings of the calls that delete something holding data.
var stores = map[string][]string{
	"backup":              {"BackupVault", "RecoveryPoint"},
	"cassandra":           {"Keyspace", "Table"},
	"codecommit":          {"Repository"},
	"cognito-idp":         {"UserPool"},
	"dynamodb":            {"Table", "Backup"},
	"ec2":                 {"DeleteVolume", "DeleteSnapshot"},
	"ecr":                 {"Repository"},
	"elasticache":         {"Cluster", "ReplicationGroup", "Snapshot", "ServerlessCache"},
	"elasticfilesystem":   {"FileSystem"},
	"es":                  {"Domain"},
	"aoss":                {"Collection"},
	"fsx":                 {"FileSystem", "Volume", "Backup"},
	"glacier":             {"Vault"},
	"kafka":               {"Cluster", "Topic"},
	"kinesis":             {"Stream"},
	"kms":                 {"KeyDeletion", "DeleteKey"},
	"logs":                {"LogGroup"},
	"memorydb":            {"Cluster", "Snapshot"},
	"organizations":       {"CloseAccount"},
	"rds":                 {"DBInstance", "Cluster", "Snapshot", "AutomatedBackup"},
	"redshift":            {"Cluster", "Snapshot"},
	"redshift-serverless": {"Namespace", "Snapshot"},
	"s3":                  {"Bucket"},
	"s3tables":            {"Table", "TableBucket"},
	"secretsmanager":      {"Secret"},
	"sqs":                 {"Queue"},
	"ssm":                 {"Parameter", "Parameters"},
	"timestream":          {"Database", "Table"},
}

func dataDeleted(c *change) string {
	deletes := c.whole(edit.Remove) || strings.HasPrefix(c.Call.Name, "Delete")
	if deletes && slices.ContainsFunc(stores[c.Call.Prefix], func(end string) bool { return strings.HasSuffix(c.Call.Name, end) }) {
		return "deletes data"
	}
	shortened := c.states(func(e edit.Edit) bool {
		if e.Setting != "retention_in_days" && e.Setting != "backup_retention_period" || c.whole(edit.Add) {
			return false
		}
		days, err := strconv.Atoi(e.Value)
		old, oldErr := strconv.Atoi(e.Old)
		forever := old == 0 && e.Setting == "retention_in_days"
		return err == nil && (days == 0 || oldErr == nil && (days < old || forever))
	})
	if shortened {
		return "shortens retention, which deletes older data"
	}
	return ""
}
