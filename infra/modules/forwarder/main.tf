# Forwards one account's events to the hub, from every region that the hub watches.
# modules/stackset makes the same resources with CloudFormation: change the two together.

data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}

module "rules" {
  source = "../rules"

  partition = local.partition
  hub       = var.hub
}

locals {
  account   = data.aws_caller_identity.current.account_id
  partition = data.aws_partition.current.partition
  name      = "${var.hub.name}-forward"

  rules = {
    for pair in setproduct(module.rules.regions, keys(module.rules.rules)) :
    join("/", pair) => merge(module.rules.rules[pair[1]], { region = pair[0] })
  }

  read_roles = { for role in module.rules.read_roles : role.name => role if var.read_role }
}

resource "aws_iam_role" "forward" {
  name        = local.name
  description = "Lets EventBridge forward events to driftledger"

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "events.amazonaws.com" }
      Condition = { StringEquals = { "aws:SourceAccount" = local.account } }
    }]
  })
}

resource "aws_iam_role_policy" "forward" {
  name = local.name
  role = aws_iam_role.forward.id

  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "events:PutEvents", Resource = var.hub.bus_arn }]
  })
}

resource "aws_iam_role" "read" {
  for_each = local.read_roles

  name               = each.key
  description        = each.value.description
  assume_role_policy = jsonencode(each.value.trust)
}

resource "aws_iam_role_policy" "read" {
  for_each = local.read_roles

  name   = each.key
  role   = aws_iam_role.read[each.key].id
  policy = jsonencode(each.value.policy)
}

resource "aws_iam_role_policy_attachment" "read" {
  for_each = local.read_roles

  role       = aws_iam_role_policy.read[each.key].role # so that the denials come first
  policy_arn = each.value.managed_policy
}

resource "aws_cloudwatch_event_rule" "forward" {
  for_each = local.rules

  region        = each.value.region
  name          = "${var.hub.name}-${each.value.suffix}"
  description   = each.value.description
  event_pattern = each.value.pattern
  state         = each.value.state
}

resource "aws_cloudwatch_event_target" "hub" {
  for_each = local.rules

  region    = each.value.region
  target_id = "hub"
  rule      = aws_cloudwatch_event_rule.forward[each.key].name
  arn       = var.hub.bus_arn
  role_arn  = aws_iam_role.forward.arn

  dead_letter_config {
    arn = aws_sqs_queue.dead_letters[each.value.region].arn
  }

  # Forwarding begins here, so this comes last: the hub would report what followed as changes to itself.
  depends_on = [aws_iam_role_policy.forward, aws_iam_role_policy.read, aws_iam_role_policy_attachment.read, aws_cloudwatch_metric_alarm.dead_letters]
}

resource "aws_sqs_queue" "dead_letters" {
  for_each = module.rules.regions

  region                    = each.key
  name                      = "${local.name}-dlq"
  message_retention_seconds = 14 * 24 * 60 * 60
  sqs_managed_sse_enabled   = true

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "Rules"
      Effect    = "Allow"
      Principal = { Service = "events.amazonaws.com" }
      Action    = "sqs:SendMessage"
      Resource  = "arn:${local.partition}:sqs:${each.key}:${local.account}:${local.name}-dlq"
      Condition = {
        ArnEquals = { "aws:SourceArn" = [for key, rule in local.rules : aws_cloudwatch_event_rule.forward[key].arn if rule.region == each.key] }
      }
    }]
  })
}

resource "aws_cloudwatch_metric_alarm" "dead_letters" {
  for_each = { for region in module.rules.regions : region => aws_sqs_queue.dead_letters[region].name if var.monitoring }

  region              = each.key
  alarm_name          = each.value
  alarm_description   = "Events could not reach driftledger's hub. Check that its bus admits this account."
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateNumberOfMessagesVisible"
  dimensions          = { QueueName = each.value }
  statistic           = "Maximum"
  period              = 300
  evaluation_periods  = 1
  comparison_operator = "GreaterThanThreshold"
  threshold           = 0
  treat_missing_data  = "notBreaching"
  alarm_actions       = [for topic in var.alarm_topic_name[*] : "arn:${local.partition}:sns:${each.key}:${local.account}:${topic}"]
}
