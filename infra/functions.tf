locals {
  # A function is an entry here, one in local.grants, and NAME.zip among the artifacts.
  every_function = {
    ingest = {
      description     = "Records CloudTrail's events as changes and findings"
      memory_mb       = 1024
      timeout_seconds = 120
      settings        = ["TRAIL", "BUCKET_ROLES", "REGIONS", "RULES"]
    }
    index = {
      description     = "Learns from Terraform states who owns each resource"
      memory_mb       = 3008
      timeout_seconds = 900
      settings        = ["BUCKET_ROLES", "TFE_SECRET", "TFE_ADDRESS"]
    }
    notify = {
      description     = "Sends alerts to Slack and the other sinks"
      memory_mb       = 256
      timeout_seconds = 120
      settings        = ["SLACK_SECRET", "SINKS_SECRET"]
    }
    interact = {
      description     = "Answers Slack's buttons, forms and slash command"
      memory_mb       = 1024 # for the CPU: a cold start counts towards Slack's three seconds
      timeout_seconds = 5
      settings        = ["SLACK_SECRET", "JOBS_FUNCTION"]
    }
    jobs = {
      description     = "Sweeps the trail, polls states, traces runs, sends overdue alerts, seals the ledger, reports and opens pull requests"
      memory_mb       = 1024
      timeout_seconds = 840
      settings = [
        "SLACK_SECRET", "TRAIL", "SWEEP_QUEUE", "INDEX_QUEUE", "TFE_SECRET", "TFE_ADDRESS", "SEAL_BUCKET", "INVENTORY", "REPORT_BUCKET",
        "CODE_HOST", "CODE_HOST_SECRET", "CODE_HOST_API", "TRACING", "BUCKET_ROLES", "SINKS_SECRET",
      ]
    }
    inspect = {
      description     = "Reads live values through the Terraform provider"
      memory_mb       = 3008 # a state as large as index takes, and some 600 MB for the provider
      storage_mb      = 3072 # version 6.46 of the provider is 1,330 MB, and each is larger than the last
      timeout_seconds = 300
      settings        = ["BUCKET_ROLES", "TFE_SECRET", "TFE_ADDRESS", "INSPECT_QUEUE", "READ_ROLE", "PROVIDER_BUCKET", "PROVIDER_VERSION", "PROVIDER_SHA256", "STATE_READS"]
    }
  }

  functions = { for name, function in local.every_function : name => function if name != "inspect" || local.inspecting }

  # Spelled out, since one instance of module.function cannot refer to another.
  slack_alias   = "slack"
  jobs_function = "arn:${local.partition}:lambda:${local.region}:${local.account}:function:${var.name}-jobs:${local.slack_alias}"

  common_settings = ["TABLE", "TABLE_ARN", "CONFIG", "SEAL_KEY"]

  settings = merge(local.inspect_settings, {
    TABLE         = aws_dynamodb_table.ledger.name
    TABLE_ARN     = aws_dynamodb_table.ledger.arn
    CONFIG        = "s3://${aws_s3_object.configuration.bucket}/${aws_s3_object.configuration.key}"
    SLACK_SECRET  = aws_secretsmanager_secret.slack.arn
    SINKS_SECRET  = aws_secretsmanager_secret.sinks.arn
    TRAIL         = local.trail
    BUCKET_ROLES  = length(local.role_of_bucket) == 0 ? "" : jsonencode(local.role_of_bucket)
    REGIONS       = join(",", module.rules.regions)
    RULES         = join(",", module.rules.digests)
    SWEEP_QUEUE   = aws_sqs_queue.work["sweep"].url
    INDEX_QUEUE   = aws_sqs_queue.work["index"].url
    SEAL_KEY      = aws_kms_key.seals.arn
    SEAL_BUCKET   = aws_s3_bucket_object_lock_configuration.seals.bucket # so that no seal precedes the lock
    INVENTORY     = var.inventory
    REPORT_BUCKET = aws_s3_bucket_public_access_block.hub["configuration"].bucket
    TFE_SECRET    = var.hcp_terraform == null ? "" : var.hcp_terraform.secret_arn
    TFE_ADDRESS   = var.hcp_terraform == null ? "" : var.hcp_terraform.address

    JOBS_FUNCTION    = local.jobs_function
    CODE_HOST        = var.code_host == null ? "" : var.code_host.kind
    CODE_HOST_SECRET = var.code_host == null ? "" : var.code_host.secret_arn
    CODE_HOST_API    = var.code_host == null ? "" : var.code_host.api_url
    TRACING          = jsonencode(var.tracing)
  })
}

module "function" {
  source   = "./modules/function"
  for_each = local.functions

  name               = "${var.name}-${each.key}"
  description        = each.value.description
  zip                = "${coalesce(var.artifacts, "${path.module}/../dist")}/${each.key}.zip"
  memory_mb          = each.value.memory_mb
  storage_mb         = try(each.value.storage_mb, null)
  timeout_seconds    = each.value.timeout_seconds
  log_retention_days = var.log_retention_days
  environment        = { for key in concat(local.common_settings, each.value.settings) : "DRIFTLEDGER_${key}" => local.settings[key] }
  statements         = { for sid in concat(local.common_grants, local.grants[each.key]) : sid => local.statements[sid] }
}
