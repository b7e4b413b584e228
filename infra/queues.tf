locals {
  # History has a queue of its own, with few readers, so that it delays neither live events nor the sweep.
  every_queue = {
    ingest   = { function = "ingest", batch = 10, concurrency = 50 }
    sweep    = { function = "ingest", batch = 2, concurrency = 4 }
    backfill = { function = "ingest", batch = 2, concurrency = 4 }
    index    = { function = "index", batch = 1, concurrency = 4 }
    inspect  = { function = "inspect", batch = 10, concurrency = 2 }
  }

  queues = { for part, queue in local.every_queue : part => queue if contains(keys(local.functions), queue.function) }

  # A queue's dead letters take its rules' failures too. Those of notify come from the table's stream,
  # and those of jobs from the schedules and from Lambda. Those of inspect come from all of these.
  dead_letters = setunion(keys(local.queues), ["notify", "jobs"])

  fourteen_days = 14 * 24 * 60 * 60

  # The rules that may send to each queue, and to its dead letters.
  senders = transpose({ for kind, rule in module.rules.rules : kind => [local.queue_of_rule[kind]] })

  queue_policies = {
    for part, kinds in local.senders : part => {
      for queue in ["work", "dlq"] : queue => jsonencode({
        Version = "2012-10-17"
        Statement = concat([{
          Sid       = "Rules"
          Effect    = "Allow"
          Principal = { Service = "events.amazonaws.com" }
          Action    = "sqs:SendMessage"
          Resource  = "arn:${local.partition}:sqs:${local.region}:${local.account}:${var.name}-${part}${queue == "dlq" ? "-dlq" : ""}"
          Condition = { ArnEquals = { "aws:SourceArn" = [for kind in kinds : aws_cloudwatch_event_rule.hub[kind].arn] } }
        }], [for statement in [local.inbox_sender] : statement if part == "index" && queue == "work"])
      })
    }
  }
}

resource "aws_sqs_queue" "dead_letters" {
  for_each = local.dead_letters

  name                      = "${var.name}-${each.key}-dlq"
  message_retention_seconds = local.fourteen_days
  sqs_managed_sse_enabled   = true
  policy                    = contains(keys(local.senders), each.key) ? local.queue_policies[each.key].dlq : null
}

resource "aws_sqs_queue" "work" {
  for_each = local.queues

  name                      = "${var.name}-${each.key}"
  message_retention_seconds = local.fourteen_days
  sqs_managed_sse_enabled   = true
  policy                    = contains(keys(local.senders), each.key) ? local.queue_policies[each.key].work : null

  # Six timeouts, as AWS advises, leave Lambda room to retry a batch that it throttled.
  visibility_timeout_seconds = 6 * local.functions[each.value.function].timeout_seconds

  redrive_policy = jsonencode({
    deadLetterTargetArn = aws_sqs_queue.dead_letters[each.key].arn
    maxReceiveCount     = 5
  })
}

resource "aws_lambda_event_source_mapping" "queue" {
  for_each = local.queues

  enabled                 = !var.paused
  event_source_arn        = aws_sqs_queue.work[each.key].arn
  function_name           = module.function[each.value.function].arn
  batch_size              = each.value.batch
  function_response_types = ["ReportBatchItemFailures"]

  scaling_config {
    maximum_concurrency = each.value.concurrency
  }
}
