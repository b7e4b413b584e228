output "hub" {
  description = "What a forwarder or the StackSet must know. Pass it whole, as their hub."
  value       = merge(local.hub, { regions = module.rules.regions })

  depends_on = [
    # EventBridge does not retry an event that the bus refuses or that no rule takes.
    aws_cloudwatch_event_bus_policy.hub, aws_cloudwatch_event_target.hub,
    # The hub must be whole before it hears of anything, or it would report the rest of its own apply.
    aws_cloudwatch_dashboard.hub, aws_cloudwatch_metric_alarm.hub, aws_iam_role_policy.auditor, aws_kms_alias.seals,
    aws_lambda_event_source_mapping.findings, aws_lambda_event_source_mapping.queue, aws_lambda_event_source_mapping.stream,
    aws_lambda_function_event_invoke_config.inspect, aws_lambda_function_event_invoke_config.jobs, aws_lambda_function_event_invoke_config.slack,
    aws_lambda_function_event_invoke_config.deliveries,
    aws_lambda_function_url.interact, aws_s3_bucket_lifecycle_configuration.inbox, aws_s3_bucket_notification.inbox, aws_s3_bucket_policy.hub,
    aws_s3_object.manifest, aws_scheduler_schedule.job, aws_scheduler_schedule.rounds,
  ]
}

output "table" {
  description = "The ledger's table: the --table of every command."
  value       = aws_dynamodb_table.ledger.name
}

output "slack_secret" {
  description = "The name of the secret to put Slack's token in."
  value       = aws_secretsmanager_secret.slack.name
}

output "sinks_secret" {
  description = "The name of the secret to put the URLs and signing secrets of webhooks and Teams workflows in."
  value       = aws_secretsmanager_secret.sinks.name
}

output "slack_url" {
  description = "Where Slack sends button presses, forms and the slash command. Null without slack_interactivity."
  value       = local.slack_url
}

output "slack_manifest" {
  description = "The Slack app's manifest, as JSON, with interactivity and the slash command pointed at slack_url."
  value       = length(aws_lambda_function_url.interact) > 0 ? jsonencode(local.slack_manifest) : jsonencode(local.slack_app)
}

output "role_arns" {
  description = "Each function's role."
  value       = { for name, function in module.function : name => function.role_arn }
}

output "bucket_policy_statements" {
  description = "By bucket name, the statements to add to its policy if it is in another account."
  value = {
    for entry in flatten([
      for sid, statements in local.counterparts : [
        for arn, statement in statements : { bucket = regex(":::([^/]+)", arn)[0], statement = statement }
      ] if !startswith(sid, "Decrypt")
    ]) : entry.bucket => entry.statement...
  }
}

output "bucket_roles" {
  description = "By the ARN of trail_role and of each of state_roles, the trust_policy and the policy to make it with, as JSON."
  value = {
    for role, statements in local.bucket_role_policies : role => {
      trust_policy = jsonencode({ Version = "2012-10-17", Statement = [local.bucket_role_trusts[role]] })
      policy       = jsonencode({ Version = "2012-10-17", Statement = statements })
    }
  }
}

output "key_policy_statements" {
  description = "By KMS key ARN, the statements to add to its policy if it is in another account or does not defer to IAM."
  value = {
    for key in setunion(var.kms_keys.states, var.kms_keys.trail, var.state_encryption.kms_keys) : key => [
      for statements in local.counterparts : statements[key] if contains(keys(statements), key)
    ]
  }
}

output "plan_inbox" {
  description = "Where CI puts plans, each as STATE/NAME.json beneath it."
  value       = "s3://${aws_s3_bucket.configuration.bucket}/${trimsuffix(local.inbox, "/")}"
}

output "plan_inbox_policy" {
  description = "The IAM policy with which CI can put plans in the inbox, and nothing else."
  value = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Sid = "PutPlans", Effect = "Allow", Action = "s3:PutObject", Resource = local.inbox_arn }]
  })
}

output "gate_policy" {
  description = "The IAM policy with which CI can read the ledger, to run gate or findings."
  value       = jsonencode({ Version = "2012-10-17", Statement = [local.read_ledger] })
}

output "seal_key" {
  description = "The ARN of the KMS key that signs. Commands take it as --key kms:ARN."
  value       = aws_kms_key.seals.arn
}

output "seal_bucket" {
  description = "The bucket that holds a locked copy of each seal, under seals/."
  value       = aws_s3_bucket.seals.bucket
}

output "auditor_role_arn" {
  description = "The read-only role that auditors may assume. Null if none is listed."
  value       = one(aws_iam_role.auditor[*].arn)
}

output "export_policy" {
  description = "The IAM policy with which to run evidence export. It signs with the seals' key, so give it to few."
  value       = jsonencode({ Version = "2012-10-17", Statement = local.exporting })
}
