output "rules" {
  description = "Each rule's pattern, state and description, and the suffix of its name in a forwarder."
  value       = { for kind, rule in local.rules : kind => rule if kind != "states" || length(var.hub.state_buckets) > 0 }

  precondition {
    condition     = alltrue([for rule in local.rules : length(rule.pattern) <= 2048])
    error_message = "An event pattern is over EventBridge's 2,048 characters. List fewer state_buckets, or shorten session_roles with *."
  }
}

output "digests" {
  description = "The SHA-256 of each forwarder rule's name, state and pattern, by which the hub knows a call that puts the rule as it should be."
  value       = [for rule in local.rules : sha256("${var.hub.name}-${rule.suffix} ${rule.state} ${rule.pattern}")]
}

output "regions" {
  description = "The regions asked for and, unless the hub leaves them out, those of the global services."
  value       = setunion(var.hub.regions, [for region in lookup(local.global_regions, var.partition, []) : region if var.hub.global_regions])
}

output "read_roles" {
  description = "The read role's name, description, trust and policies, in a list that is empty unless the hub has inspection on."
  value       = local.read_roles
}
