# Puts a forwarder in every account of an organisation, new ones too. StackSets never deploy to the
# management account, which needs modules/forwarder.

data "aws_partition" "current" {}

module "rules" {
  source = "../rules"

  partition = data.aws_partition.current.partition
  hub       = var.hub
}

locals {
  name    = "${var.hub.name}-forward"
  call_as = var.delegated_administrator ? "DELEGATED_ADMIN" : "SELF"
}

resource "aws_cloudformation_stack_set" "forward" {
  name             = local.name
  description      = local.template.Description
  permission_model = "SERVICE_MANAGED"
  call_as          = local.call_as
  capabilities     = ["CAPABILITY_NAMED_IAM"]
  template_body    = jsonencode(local.template)

  auto_deployment {
    enabled                          = true
    retain_stacks_on_account_removal = false
  }

  # Terraform starts an operation for every region at once. This queues them instead of refusing them.
  managed_execution {
    active = true
  }

  operation_preferences {
    max_concurrent_percentage    = 25
    failure_tolerance_percentage = 25
    region_concurrency_type      = "PARALLEL"
  }

  # An update returns only when every account has the new template, and the provider would wait 30 minutes.
  timeouts {
    update = "3h"
  }

  lifecycle {
    # AWS fills this in for a service-managed set.
    ignore_changes = [administration_role_arn]
  }
}

resource "aws_cloudformation_stack_set_instance" "region" {
  for_each = module.rules.regions

  stack_set_name            = aws_cloudformation_stack_set.forward.name
  stack_set_instance_region = each.key
  call_as                   = local.call_as

  deployment_targets {
    organizational_unit_ids = var.organizational_units
  }

  # One account that refuses the stack must not leave the rest unwatched.
  operation_preferences {
    max_concurrent_percentage    = 25
    failure_tolerance_percentage = 25
  }

  timeouts {
    create = "3h"
    update = "3h"
    delete = "3h"
  }
}
