# One account, which holds the hub and forwards to it.

provider "aws" {
  region = var.region
}

module "driftledger" {
  source = "../.."

  config_file    = "${path.module}/driftledger.yaml"
  regions        = var.regions
  global_regions = var.global_regions
  trail          = var.trail
  trail_role     = var.trail_role
  state_buckets  = var.state_buckets
  state_roles    = var.state_roles
  kms_keys       = var.kms_keys
  alarm_topics   = var.alarm_topics
  inspection     = var.inspection
}

module "forwarder" {
  source = "../../modules/forwarder"

  hub = module.driftledger.hub
}
