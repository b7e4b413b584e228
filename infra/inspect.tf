# The inspect function, if var.inspection is set. The table's stream tells it of findings, for which it queues
# delayed requests. The queue brings those back, and a schedule has it go on with the daily rounds.

locals {
  inspecting = var.inspection != null

  # The role that the function assumes in each account, and its own: spelled out, so that a forwarder can plan with it.
  read_role = "${var.name}-forward-read"
  inspector = "arn:${local.partition}:iam::${local.account}:role/${var.name}-inspect"

  inspect_runs_per_hour = 12

  inspect_queues       = [for part, queue in aws_sqs_queue.work : queue if part == "inspect"]
  inspect_dead_letters = [for part, queue in aws_sqs_queue.dead_letters : queue.arn if part == "inspect"]

  inspect_settings = {
    INSPECT_QUEUE    = join("", local.inspect_queues[*].url)
    READ_ROLE        = local.read_role
    PROVIDER_BUCKET  = aws_s3_bucket.configuration.bucket
    PROVIDER_VERSION = try(var.inspection.provider_version, "")
    PROVIDER_SHA256  = try(var.inspection.provider_sha256, "")
    STATE_READS      = tostring(ceil(try(var.inspection.resources_per_hour, 0) / local.inspect_runs_per_hour))
  }

  inspect_statements = {
    AssumeReadRole = {
      actions   = ["sts:AssumeRole"]
      resources = ["arn:${local.partition}:iam::*:role/${local.read_role}"]
    }
    ReadProvider = {
      actions   = ["s3:GetObject"]
      resources = ["${aws_s3_bucket.configuration.arn}/providers/*"]
    }
    QueueReadings = {
      actions   = ["sqs:SendMessage"]
      resources = local.inspect_queues[*].arn
    }
    LambdaReadsRequests = {
      actions   = local.consume
      resources = local.inspect_queues[*].arn
    }
    LambdaKeepsFailedReadings = {
      actions   = ["sqs:SendMessage"]
      resources = local.inspect_dead_letters
    }
  }
}

# A reader of its own, so that no alert waits for a reading. DynamoDB allows a stream two.
resource "aws_lambda_event_source_mapping" "findings" {
  count = local.inspecting ? 1 : 0

  enabled                            = !var.paused
  event_source_arn                   = aws_dynamodb_table.ledger.stream_arn
  function_name                      = module.function["inspect"].arn
  starting_position                  = "TRIM_HORIZON"
  batch_size                         = 100
  maximum_batching_window_in_seconds = 5
  maximum_retry_attempts             = 5
  function_response_types            = ["ReportBatchItemFailures"]

  filter_criteria {
    filter {
      # The items that ledger.UnreconciledIn accepts.
      pattern = jsonencode({ dynamodb = { NewImage = { queue = { S = ["unreconciled"] } } } })
    }
  }

  destination_config {
    on_failure {
      destination_arn = one(local.inspect_dead_letters)
    }
  }
}

# A round begins once a day. The other runs go on with it, or find that it has ended and read nothing.
resource "aws_scheduler_schedule" "rounds" {
  count = local.inspecting ? 1 : 0

  name                = "${var.name}-rounds"
  schedule_expression = "rate(${60 / local.inspect_runs_per_hour} minutes)"
  state               = var.paused ? "DISABLED" : "ENABLED"

  flexible_time_window {
    mode = "OFF"
  }

  target {
    arn      = module.function["inspect"].arn
    role_arn = aws_iam_role.scheduler.arn
    input    = jsonencode({ job = "rounds" })

    retry_policy {
      maximum_event_age_in_seconds = 300
      maximum_retry_attempts       = 5
    }

    dead_letter_config {
      arn = one(local.inspect_dead_letters)
    }
  }

  depends_on = [aws_iam_role_policy.scheduler]
}

# The next run is the retry.
resource "aws_lambda_function_event_invoke_config" "inspect" {
  count = local.inspecting ? 1 : 0

  function_name                = module.function["inspect"].name
  maximum_event_age_in_seconds = 900
  maximum_retry_attempts       = 0

  destination_config {
    on_failure {
      destination = one(local.inspect_dead_letters)
    }
  }
}
