# What the integration test applies to moto, beside a copy of infra/.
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
  accounts      = ["111111111111", "222222222222"]
  regions       = ["eu-west-1"]
  trail         = "s3://example-trail/"
  trail_role    = local.trail_role
  state_buckets = ["example-states"]
  inventory     = "tagging"
  auditors      = ["arn:aws:iam::444444444444:role/audit"]
  # The scenario that uploads the provider puts its version and hash in the place of these.
  inspection = { provider_version = "0.0.0", provider_sha256 = sha256(""), resources_per_hour = 600 }
  kms_keys = {
    states = ["arn:aws:kms:us-east-1:123456789012:key/states"]
    trail  = ["arn:aws:kms:us-east-1:123456789012:key/trail"]
  }

  paused     = true  # moto's mappings would swallow messages: the test moves them
  monitoring = false # moto cannot take an alarm: `terraform test` covers them
}

module "forwarder" {
  source = "./infra/modules/forwarder"

  hub        = module.hub.hub
  monitoring = false
}

module "members" {
  source = "./infra/modules/stackset"

  hub                  = module.hub.hub
  organizational_units = ["r-ab12"]
}
