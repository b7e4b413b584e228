# What the upgrade test applies, unchanged, beside the released module and then beside today's.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

provider "aws" {
  s3_use_path_style       = true
  skip_metadata_api_check = true
}

module "hub" {
  source = "./infra"

  config_file   = "driftledger.yaml"
  artifacts     = "dist"
  accounts      = ["111111111111"]
  regions       = ["eu-west-1"]
  trail         = "s3://${aws_s3_bucket.trail.bucket}/"
  state_buckets = [aws_s3_bucket.states.bucket]

  paused     = true  # moto's mappings would swallow messages: the test moves them
  monitoring = false # moto cannot take an alarm
}

module "forwarder" {
  source = "./infra/modules/forwarder"

  hub        = module.hub.hub
  monitoring = false
}

resource "aws_s3_bucket" "trail" {
  bucket = "example-trail"
}

resource "aws_s3_bucket" "states" {
  bucket = "example-states"
}

resource "aws_s3_bucket_notification" "states" {
  bucket      = aws_s3_bucket.states.id
  eventbridge = true
}
