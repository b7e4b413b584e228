# Made empty, so that its value never passes through Terraform.
resource "aws_secretsmanager_secret" "sinks" {
  name                    = "${var.name}-sinks"
  description             = "JSON with a key for each url_env and secret_env of the configuration's sinks"
  recovery_window_in_days = var.deletion_protection ? 30 : 0
}

locals {
  sinks_statements = {
    ReadSinksSecret = {
      actions   = ["secretsmanager:GetSecretValue"]
      resources = [aws_secretsmanager_secret.sinks.arn]
    }
    # With several sinks, notify invokes itself once for each, so that none waits for another.
    # The ARN is spelled out, since a function's policy cannot refer to the function.
    StartDeliveries = {
      actions   = ["lambda:InvokeFunction"]
      resources = ["arn:${local.partition}:lambda:${local.region}:${local.account}:function:${var.name}-notify"]
    }
  }
}

# A delivery that is lost leaves its alerts in the ledger, and the alerts job sends them within five minutes.
resource "aws_lambda_function_event_invoke_config" "deliveries" {
  function_name                = module.function["notify"].name
  maximum_event_age_in_seconds = 300
  maximum_retry_attempts       = 0
}
