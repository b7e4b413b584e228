variable "hub" {
  description = "The hub module's output of this name. ../rules states its type, and checks it."
  type        = any
  nullable    = false
}

variable "read_role" {
  description = "Whether to make the role with which the hub reads live values, if it has inspection on."
  type        = bool
  default     = true
  nullable    = false
}

variable "monitoring" {
  description = "Whether to make an alarm on each region's dead letters."
  type        = bool
  default     = true
  nullable    = false
}

variable "alarm_topic_name" {
  description = "The name of an SNS topic that you have in each account and region, for that alarm to tell."
  type        = string
  default     = null

  validation {
    condition     = var.alarm_topic_name == null || can(regex("^[A-Za-z0-9_-]{1,256}$", var.alarm_topic_name))
    error_message = "Give the topic's name, not its ARN: an alarm can tell only a topic in its own region."
  }
}

variable "organizational_units" {
  description = "The organisation's root, or the units, whose present and future accounts are to forward."
  type        = set(string)

  validation {
    condition     = length(var.organizational_units) > 0 && alltrue([for id in var.organizational_units : can(regex("^(r-[a-z0-9]{4,32}|ou-[a-z0-9]{4,32}-[a-z0-9]{8,32})$", id))])
    error_message = "Give at least one id, such as r-ab12 or ou-ab12-cd34ef56."
  }
}

variable "delegated_administrator" {
  description = "Whether the provider's account is a delegated administrator of StackSets, not the management account."
  type        = bool
  default     = false
  nullable    = false
}
