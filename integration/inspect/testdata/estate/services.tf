resource "aws_instance" "kiosk" {
  ami           = "ami-12c6146b"
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.zone["a"].id
  user_data     = "export TOKEN=PLANTED-in-user-data"
}

resource "aws_launch_template" "worker" {
  provider      = aws.untagged
  name          = "worker"
  image_id      = "ami-12c6146b"
  instance_type = "t3.micro"
}

resource "aws_autoscaling_group" "worker" {
  name                      = "worker"
  min_size                  = 0
  max_size                  = 2
  vpc_zone_identifier       = [aws_subnet.zone["a"].id]
  wait_for_capacity_timeout = "0"
  launch_template {
    id      = aws_launch_template.worker.id
    version = "1"
  }
  lifecycle {
    ignore_changes = [capacity_reservation_specification] # which moto makes up
  }
}

resource "aws_lambda_function" "fares" {
  for_each      = toset(["larger", "rekeyed"])
  function_name = each.key
  role          = aws_iam_role.apart["kept"].arn
  filename      = "fares.zip"
  handler       = "fares.handle"
  runtime       = "python3.12"
  environment {
    variables = { KEY = "PLANTED-in-an-environment" }
  }
}

resource "aws_lambda_permission" "timetable" {
  statement_id  = "timetable"
  function_name = aws_lambda_function.fares["larger"].function_name
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
}

resource "aws_ecs_cluster" "main" {
  name = "main"
  setting {
    name  = "containerInsights"
    value = "enabled"
  }
}

resource "aws_ecs_task_definition" "web" {
  family = "web"
  container_definitions = jsonencode([{
    name        = "web"
    image       = "web:1"
    memory      = 128
    essential   = true
    environment = [{ name = "KEY", value = "PLANTED-in-a-container" }]
  }])
}

resource "aws_cloudwatch_log_group" "app" {
  for_each          = toset(["shortened", "retagged", "untagged", "scanned", "deleted", "undone", "refreshed"])
  name              = each.key
  retention_in_days = 30
}

resource "aws_cloudwatch_log_metric_filter" "errors" {
  name           = "errors"
  log_group_name = aws_cloudwatch_log_group.app["shortened"].name
  pattern        = "ERROR"
  metric_transformation {
    name      = "Errors"
    namespace = "Ferries"
    value     = "1"
  }
}

resource "aws_cloudwatch_event_rule" "timetable" {
  name                = "timetable"
  schedule_expression = "rate(1 hour)"
}

resource "aws_cloudwatch_event_target" "timetable" {
  rule      = aws_cloudwatch_event_rule.timetable.name
  target_id = "fares"
  arn       = aws_lambda_function.fares["larger"].arn
}

resource "aws_sns_topic" "delays" {
  name         = "delays"
  display_name = "Delays"
}

resource "aws_sns_topic_policy" "delays" {
  arn = aws_sns_topic.delays.arn
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "events.amazonaws.com" }, Action = "sns:Publish", Resource = aws_sns_topic.delays.arn }]
  })
}

resource "aws_api_gateway_rest_api" "tickets" {
  name        = "tickets"
  description = "Tickets"
}

resource "aws_apigatewayv2_api" "fares" {
  name          = "fares"
  protocol_type = "HTTP"
  cors_configuration {
    allow_origins = ["https://example.com"]
    max_age       = 60
  }
}

resource "aws_route53_health_check" "site" {
  type              = "HTTPS"
  fqdn              = "example.com"
  port              = 443
  failure_threshold = 3
  request_interval  = 30
}
