# A whole organisation, with the hub in a member account.

provider "aws" {
  region  = var.region
  profile = var.hub_profile
}

provider "aws" {
  alias   = "management"
  region  = var.region
  profile = var.management_profile
}

data "aws_organizations_organization" "this" {
  provider = aws.management
}

module "driftledger" {
  source = "../.."

  config_file     = "${path.module}/driftledger.yaml"
  organization_id = data.aws_organizations_organization.this.id
  regions         = var.regions
  global_regions  = var.global_regions
  trail           = var.trail
  trail_role      = var.trail_role
  state_buckets   = var.state_buckets
  state_roles     = var.state_roles
  kms_keys        = var.kms_keys
  alarm_topics    = var.alarm_topics
  inspection      = var.inspection
}

# Every member account, the hub's included.
module "members" {
  source    = "../../modules/stackset"
  providers = { aws = aws.management }

  hub                  = module.driftledger.hub
  organizational_units = data.aws_organizations_organization.this.roots[*].id
}

# A StackSet skips the management account.
module "management" {
  source    = "../../modules/forwarder"
  providers = { aws = aws.management }

  hub = module.driftledger.hub
}
