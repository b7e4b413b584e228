variable "partition" {
  description = "The AWS partition."
  type        = string
}

variable "hub" {
  description = "The hub, and the regions, roles' sessions (none for all) and buckets' new objects that it wants. global_regions adds the regions of the global services. With inspection on, inspector is the ARN of that function's role."
  type = object({
    name           = string
    bus_arn        = string
    regions        = set(string)
    global_regions = optional(bool, true)
    session_roles  = optional(set(string), [])
    state_buckets  = optional(set(string), [])
    inspector      = optional(string)
  })

  validation {
    condition     = can(regex("^arn:[a-z-]+:events:[a-z0-9-]+:[0-9]{12}:event-bus/${var.hub.name}$", var.hub.bus_arn))
    error_message = "bus_arn must be the ARN of the hub's bus, which ends in event-bus/ and the hub's name."
  }

  validation {
    condition     = var.hub.inspector == null || can(regex("^arn:[a-z-]+:iam::[0-9]{12}:role/${var.hub.name}-inspect$", var.hub.inspector))
    error_message = "inspector must be the ARN of the role of the hub's inspect function."
  }
}
