output "table" {
  description = "The --table of every command."
  value       = module.driftledger.table
}

output "slack_secret" {
  description = "The secret to put Slack's token in."
  value       = module.driftledger.slack_secret
}

output "slack_manifest" {
  description = "The Slack app's manifest, with its buttons and command turned on."
  value       = module.driftledger.slack_manifest
}

output "bucket_policy_statements" {
  description = "What each bucket in another account must allow."
  value       = module.driftledger.bucket_policy_statements
}

output "bucket_roles" {
  description = "The policies with which to make trail_role and state_roles."
  value       = module.driftledger.bucket_roles
}

output "key_policy_statements" {
  description = "What each KMS key in another account must allow."
  value       = module.driftledger.key_policy_statements
}

output "seal_key" {
  description = "The KMS key that signs seals and bundles."
  value       = module.driftledger.seal_key
}

output "auditor_role_arn" {
  description = "The read-only role, once the module lists auditors."
  value       = module.driftledger.auditor_role_arn
}

output "export_policy" {
  description = "The IAM policy for whoever exports evidence."
  value       = module.driftledger.export_policy
}
