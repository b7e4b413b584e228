locals {
  own = { namespace = "driftledger", dimensions = { Deployment = var.name } }

  # An alarm starts when its statistic is above its threshold for so many periods of five minutes.
  alarm_defaults = { statistic = "Maximum", above = 0, periods = 1, missing = "notBreaching" }

  alarms = merge(
    { for part, queue in aws_sqs_queue.dead_letters : "${part}-dlq" => {
      description = "Messages have failed for good. Mend the cause, then run: driftledger redrive --table ${var.name}"
      namespace   = "AWS/SQS"
      metric      = "ApproximateNumberOfMessagesVisible"
      dimensions  = { QueueName = queue.name }
    } },
    { for part, seconds in { ingest = 900, sweep = 3600, index = 3600, backfill = 86400, inspect = 3600 } : "${part == "sweep" ? "sweep-queue" : part}-behind" => {
      description                   = "A message has waited over ${seconds / 60} minutes. Look for errors or throttling in the function that reads this queue."
      namespace                     = "AWS/SQS"
      metric                        = "ApproximateAgeOfOldestMessage"
      dimensions                    = { QueueName = aws_sqs_queue.work[part].name }
      above                         = seconds
    } if contains(keys(local.queues), part) },
    { for part, function in module.function : "${part}-errors" => {
      description = "The function has kept failing for 15 minutes. Read /aws/lambda/${function.name}."
      namespace   = "AWS/Lambda"
      metric      = "Errors"
      dimensions  = { FunctionName = function.name }
      statistic   = "Sum"
      periods     = 3
    } },
    { for kind, rule in aws_cloudwatch_event_rule.hub : "${kind}-lost" => {
      description = "The rule could reach neither its queue nor its dead letters. Apply the module again to restore their policies."
      namespace   = "AWS/Events"
      metric      = "InvocationsFailedToBeSentToDlq"
      dimensions  = { EventBusName = var.name, RuleName = rule.name }
      statistic   = "Sum"
    } },
    {
      # The alerts job reports every five minutes, so silence means that the jobs have stopped.
      alerts-unsent = merge(local.own, {
        description = "An alert has waited over 15 minutes, or the jobs have stopped. Run: driftledger doctor --table ${var.name}"
        metric      = "OldestUnsentAlertSeconds"
        above       = 900
        periods     = 3
        missing     = var.paused ? "notBreaching" : "breaching"
      })
      alerts-late = merge(local.own, {
        description = "For 15 minutes, no alert has reached Slack within five of its change. Look at the queues and at Slack's status."
        metric      = "AlertLagSeconds"
        statistic   = "Minimum"
        above       = 300
        periods     = 3
      })
      configuration = merge(local.own, {
        description = "The configuration cannot be loaded. Run driftledger config check on it, and apply again."
        metric      = "ConfigurationErrors"
      })
    },
    { for name, alarm in {
      sweep-behind = {
        description = "The sweep is over three hours behind, cannot read the trail, or has stopped. Run: driftledger doctor --table ${var.name}"
        metric      = "SweepLagSeconds"
        above       = 3 * 3600
        periods     = 12
        missing     = var.paused ? "notBreaching" : "breaching"
      }
      events-dropped = {
        description = "The sweep found changes in a watched region that were never forwarded, and recorded them. If it goes on, a forwarder is missing. Run: driftledger doctor --table ${var.name}"
        metric      = "DroppedEvents"
      }
    } : name => merge(local.own, alarm) if local.trail != "" },
  )

  charts = [
    { title = "Event to alert, seconds", metrics = [for stat in ["p50", "p99"] : ["driftledger", "AlertLagSeconds", "Deployment", var.name, { stat = stat, label = stat }]] },
    { title = "Changes by origin", metrics = [[{ id = "origins", expression = "SEARCH('{driftledger,Deployment,Origin} MetricName=\"Changes\" Deployment=\"${var.name}\"', 'Sum', 300)" }]] },
    { title = "Changes with no resource, %", metrics = [
      [{ id = "share", label = "Unresolved", expression = "100 * FILL(unresolved, 0) / changes" }],
      ["driftledger", "UnresolvedChanges", "Deployment", var.name, { id = "unresolved", stat = "Sum", visible = false }],
      ["driftledger", "Changes", "Deployment", var.name, { id = "changes", stat = "Sum", visible = false }],
    ] },
    { title = "Unsent alerts", metrics = [["driftledger", "UnsentAlerts", "Deployment", var.name]] },
    { title = "Changes that only the sweep found", metrics = [["driftledger", "DroppedEvents", "Deployment", var.name, { stat = "Sum" }]] },
    { title = "Sweep lag, seconds", metrics = [["driftledger", "SweepLagSeconds", "Deployment", var.name]] },
    { title = "Oldest message, seconds", metrics = [for queue in aws_sqs_queue.work : ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", queue.name]] },
    { title = "Dead letters", metrics = [for queue in aws_sqs_queue.dead_letters : ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", queue.name]] },
    { title = "Function errors", metrics = [for function in module.function : ["AWS/Lambda", "Errors", "FunctionName", function.name, { stat = "Sum" }]] },
  ]
}

resource "aws_cloudwatch_metric_alarm" "hub" {
  for_each = { for name, alarm in local.alarms : name => merge(local.alarm_defaults, alarm) if var.monitoring }

  alarm_name          = "${var.name}-${each.key}"
  alarm_description   = each.value.description
  namespace           = each.value.namespace
  metric_name         = each.value.metric
  dimensions          = each.value.dimensions
  statistic           = each.value.statistic
  period              = 300
  evaluation_periods  = each.value.periods
  comparison_operator = "GreaterThanThreshold"
  threshold           = each.value.above
  treat_missing_data  = each.value.missing
  alarm_actions       = var.alarm_topics
  ok_actions          = var.alarm_topics

  # Some take silence for a failure, so the jobs must have started.
  depends_on = [aws_scheduler_schedule.job]
}

resource "aws_cloudwatch_dashboard" "hub" {
  count = var.monitoring ? 1 : 0

  dashboard_name = "${var.name}-${local.region}"

  dashboard_body = jsonencode({
    widgets = concat(
      [{ type = "alarm", width = 24, height = 4, properties = { title = "Alarms", alarms = [for alarm in aws_cloudwatch_metric_alarm.hub : alarm.arn] } }],
      [for chart in local.charts : {
        type       = "metric"
        width      = 8
        height     = 6
        properties = merge(chart, { region = local.region, period = 300, stat = "Maximum" })
      }],
    )
  })
}
