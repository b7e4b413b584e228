locals {
  jobs = {
    sweep    = "rate(15 minutes)"
    states   = "rate(15 minutes)"
    alerts   = "rate(5 minutes)"
    digest   = "cron(0 * * * ? *)"
    escalate = "rate(1 hour)"
    seal     = "cron(0 * * * ? *)"
    report   = "cron(30 * * * ? *)"
    trace    = length(var.tracing) == 0 ? "" : "rate(15 minutes)"
    coverage = var.inventory == "" ? "" : "cron(15 3 * * ? *)"

    # A run lasts less than a quarter of an hour, so this one takes over from no other.
    seal-backlog = "cron(15,30,45 * * * ? *)"
  }
}

resource "aws_scheduler_schedule" "job" {
  for_each = { for job, schedule in local.jobs : job => schedule if schedule != "" }

  name                = "${var.name}-${each.key}"
  schedule_expression = each.value
  state               = var.paused ? "DISABLED" : "ENABLED"

  flexible_time_window {
    mode = "OFF"
  }

  target {
    arn      = module.function["jobs"].arn
    role_arn = aws_iam_role.scheduler.arn
    input    = jsonencode({ job = each.key })

    retry_policy {
      maximum_event_age_in_seconds = 900
      maximum_retry_attempts       = 5
    }

    dead_letter_config {
      arn = aws_sqs_queue.dead_letters["jobs"].arn
    }
  }

  depends_on = [aws_iam_role_policy.scheduler]
}

# A job picks up where the last one stopped, so one retry is enough.
resource "aws_lambda_function_event_invoke_config" "jobs" {
  function_name                = module.function["jobs"].name
  maximum_event_age_in_seconds = 3600
  maximum_retry_attempts       = 1

  destination_config {
    on_failure {
      destination = aws_sqs_queue.dead_letters["jobs"].arn
    }
  }
}

resource "aws_iam_role" "scheduler" {
  name        = "${var.name}-scheduler"
  description = "Starts driftledger's jobs"

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "scheduler.amazonaws.com" }
      Condition = { StringEquals = { "aws:SourceAccount" = local.account } }
    }]
  })
}

resource "aws_iam_role_policy" "scheduler" {
  name = aws_iam_role.scheduler.name
  role = aws_iam_role.scheduler.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = "lambda:InvokeFunction", Resource = [for name, function in module.function : function.arn if contains(["jobs", "inspect"], name)] },
      { Effect = "Allow", Action = "sqs:SendMessage", Resource = concat([aws_sqs_queue.dead_letters["jobs"].arn], local.inspect_dead_letters) },
    ]
  })
}
