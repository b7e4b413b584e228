# The hub: one bus, one ledger and the functions between them. It hears nothing until a forwarder
# (modules/forwarder or modules/stackset) is in each account, the hub's own included.

data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}
data "aws_region" "current" {}

locals {
  account   = data.aws_caller_identity.current.account_id
  partition = data.aws_partition.current.partition
  region    = data.aws_region.current.region

  accounts = setunion(var.accounts, var.organization_id == null ? [local.account] : [])

  hub = {
    name           = var.name
    bus_arn        = aws_cloudwatch_event_bus.hub.arn
    regions        = setunion(var.regions, [local.region])
    global_regions = var.global_regions
    session_roles  = var.session_roles
    state_buckets  = var.state_buckets
    inspector      = local.inspecting ? local.inspector : null
  }

  trail        = var.trail == "" ? "" : "${trimsuffix(var.trail, "/")}/"
  trail_path   = trimprefix(local.trail, "s3://")
  trail_bucket = split("/", local.trail_path)[0]
  trail_prefix = trimprefix(local.trail_path, "${local.trail_bucket}/")
}

module "rules" {
  source = "./modules/rules"

  partition = local.partition
  hub       = local.hub
}
