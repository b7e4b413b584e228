# The role with which the hub's inspect function reads an account. The forwarder and the StackSet both make it from here.

locals {
  read_roles = [for inspector in var.hub.inspector[*] : {
    name           = "${var.hub.name}-forward-read"
    description    = "Lets driftledger read settings, but no secrets or data"
    managed_policy = "arn:${var.partition}:iam::aws:policy/SecurityAudit"
    policy         = jsondecode(file("${path.module}/read_role.json"))

    # A role that is named as the principal must exist first, and loses the trust if it is ever made again.
    trust = {
      Version = "2012-10-17"
      Statement = [{
        Effect    = "Allow"
        Action    = "sts:AssumeRole"
        Principal = { AWS = "arn:${var.partition}:iam::${split(":", inspector)[4]}:root" }
        Condition = { ArnEquals = { "aws:PrincipalArn" = inspector } }
      }]
    }
  }]
}
