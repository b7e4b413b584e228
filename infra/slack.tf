# Slack cannot sign for IAM, so the URL is public and the function checks Slack's own signature.
# A public URL needs two permissions: lambda:InvokeFunctionUrl, and lambda:InvokeFunction for calls
# that come through the URL. The provider adds both as it makes the URL.
resource "aws_lambda_function_url" "interact" {
  count = coalesce(var.slack_interactivity, local.partition == "aws") ? 1 : 0

  function_name      = module.function["interact"].name
  authorization_type = "NONE"
}

# IAM cannot limit what an event says, but it can limit interact to an alias. Invoked by this one,
# jobs runs only what a press in Slack starts.
resource "aws_lambda_alias" "slack" {
  name             = local.slack_alias
  function_name    = module.function["jobs"].name
  function_version = "$LATEST"
}

# Slack takes an answer for half an hour. Nothing is kept for a redrive: the person can press again.
resource "aws_lambda_function_event_invoke_config" "slack" {
  function_name                = module.function["jobs"].name
  qualifier                    = aws_lambda_alias.slack.name
  maximum_event_age_in_seconds = 1800
  maximum_retry_attempts       = 1
}

locals {
  slack_app = yamldecode(file("${path.module}/slack-app.yaml"))
  slack_url = one(aws_lambda_function_url.interact[*].function_url)

  # The app comes first, as the functions need its token. This is the same app once there is a URL to call.
  slack_manifest = merge(local.slack_app, {
    features = merge(local.slack_app.features, {
      slash_commands = [{
        command       = "/driftledger"
        description   = "Open findings, a resource's history and the digest"
        usage_hint    = "open [OWNER] | history RESOURCE | digest | help"
        url           = local.slack_url
        should_escape = false
      }]
    })
    settings = merge(local.slack_app.settings, { interactivity = { is_enabled = true, request_url = local.slack_url } })
  })
}
