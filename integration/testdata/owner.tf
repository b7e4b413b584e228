# What the deployment's owner has besides it. Its calls are told from the deployment's by their key.
provider "aws" {
  alias = "owner"

  access_key              = "owner"
  secret_key              = "owner"
  s3_use_path_style       = true
  skip_metadata_api_check = true
}

resource "aws_iam_policy" "exporter" {
  provider = aws.owner

  name   = "exporter"
  policy = module.hub.export_policy
}

resource "aws_s3_bucket" "trail" {
  provider = aws.owner

  bucket = "example-trail"
}

resource "aws_s3_bucket" "states" {
  provider = aws.owner

  bucket = "example-states"
}

resource "aws_s3_bucket_versioning" "states" {
  provider = aws.owner

  bucket = aws_s3_bucket.states.id
  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_notification" "states" {
  provider = aws.owner

  bucket      = aws_s3_bucket.states.id
  eventbridge = true
}

locals {
  trail_role = "arn:aws:iam::123456789012:role/trail-reader"
}

resource "aws_iam_role" "trail_reader" {
  provider = aws.owner

  name               = "trail-reader"
  assume_role_policy = module.hub.bucket_roles[local.trail_role].trust_policy
}

resource "aws_iam_role_policy" "trail_reader" {
  provider = aws.owner

  role   = aws_iam_role.trail_reader.id
  policy = module.hub.bucket_roles[local.trail_role].policy
}

# One stack of the StackSet's template, in a region with no other forwarder. moto takes a rule's pattern only as an object.
locals {
  template = jsondecode(module.members.template)

  rules = {
    for id, rule in local.template.Resources : id => merge(rule, {
      Properties = merge(rule.Properties, { EventPattern = jsondecode(rule.Properties.EventPattern) })
    }) if rule.Type == "AWS::Events::Rule"
  }
}

resource "aws_cloudformation_stack" "member" {
  provider = aws.owner

  region        = "eu-north-1"
  name          = "member"
  capabilities  = ["CAPABILITY_NAMED_IAM"]
  template_body = jsonencode(merge(local.template, { Resources = merge(local.template.Resources, local.rules) }))
}
