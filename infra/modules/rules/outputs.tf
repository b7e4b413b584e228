output "rules" {
  description = "Each rule's pattern, state and description, and the suffix of its name in a forwarder."
  value       = { for kind, rule in local.rules : kind => rule if kind != "states" || length(var.hub.state_buckets) > 0 }

  precondition {
    condition     = alltrue([for rule in local.rules : length(rule.pattern) <= 2048])
    error_message = "An event pattern is over EventBridge's 2,048 characters. List fewer state_buckets, or shorten session_roles with *."
  }
}

output "regions" {
  description = "The regions asked for, and those of the global services."
  value       = setunion(var.hub.regions, lookup(local.global_regions, var.partition, []))
}

output "read_roles" {
  description = "The read role's name, description, trust and policies, in a list that is empty unless the hub has inspection on."
  value       = local.read_roles
}
