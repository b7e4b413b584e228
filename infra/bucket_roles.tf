# Roles that the functions assume to read a bucket whose policy cannot name them. The user makes each
# role in its bucket's account, from the output bucket_roles.

locals {
  trail_roles = var.trail_role[*]
  state_roles = distinct(values(var.state_roles))

  role_of_bucket = merge(var.state_roles, { for role in local.trail_roles : local.trail_bucket => role })

  decrypting_roles = { DecryptTrail = local.trail_roles, DecryptStates = local.state_roles }

  bucket_role_statements = {
    AssumeTrailRole  = { actions = ["sts:AssumeRole"], resources = local.trail_roles }
    AssumeStateRoles = { actions = ["sts:AssumeRole"], resources = local.state_roles }
  }

  # What each role must be allowed: the statements that the functions would otherwise have, on its buckets.
  bucket_role_grants = concat(
    [for role in local.trail_roles : {
      role = role
      resources = {
        ListTrail    = ["arn:${local.partition}:s3:::${local.trail_bucket}"]
        ReadTrail    = ["arn:${local.partition}:s3:::${local.trail_bucket}/${local.trail_prefix}AWSLogs/*"]
        DecryptTrail = tolist(var.kms_keys.trail)
      }
    }],
    [for role, buckets in { for bucket, role in var.state_roles : role => "arn:${local.partition}:s3:::${bucket}"... } : {
      role = role
      resources = {
        ListStates        = buckets
        ReadStates        = formatlist("%s/*", buckets)
        ReadStateVersions = formatlist("%s/*", buckets)
        DecryptStates     = tolist(var.kms_keys.states)
      }
    }],
  )

  bucket_role_policies = {
    for role, resources in { for grant in local.bucket_role_grants : grant.role => grant.resources... } : role => [
      for sid, arns in merge(resources...) : merge(
        { Sid = sid, Effect = "Allow", Action = local.statements[sid].actions, Resource = arns },
        try({ Condition = { StringLike = local.statements[sid].like } }, {}),
      ) if length(arns) > 0
    ]
  }

  # States hold secrets, so their roles trust only the functions. Whoever runs a backfill lists the
  # trail, so a role that reads nothing else trusts the hub's account.
  bucket_role_trusts = {
    for role in keys(local.bucket_role_policies) : role => merge(
      { Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = "arn:${local.partition}:iam::${local.account}:root" } },
      contains(local.state_roles, role) ? {
        Condition = { ArnEquals = { "aws:PrincipalArn" = distinct(concat(local.holders.AssumeStateRoles, role == var.trail_role ? local.holders.AssumeTrailRole : [])) } }
      } : {},
    )
  }
}
