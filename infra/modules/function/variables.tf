variable "name" {
  description = "The name of the function and of its role."
  type        = string
}

variable "description" {
  description = "What the function does."
  type        = string
}

variable "zip" {
  description = "The path of a zip that holds an arm64 bootstrap."
  type        = string
}

variable "memory_mb" {
  description = "The function's memory, which also sets its share of CPU."
  type        = number
}

variable "storage_mb" {
  description = "The size of the function's /tmp."
  type        = number
  default     = 512
  nullable    = false
}

variable "timeout_seconds" {
  description = "The longest that one invocation may run."
  type        = number
}

variable "environment" {
  description = "Environment variables. Empty ones are left out. None may be a secret."
  type        = map(string)
}

variable "statements" {
  description = "What the role may do besides logging, by Sid. A statement with no resources is left out."
  type = map(object({
    actions   = list(string)
    resources = list(string)
    like      = optional(map(list(string)), {})
  }))
}

variable "log_retention_days" {
  description = "How long logs are kept."
  type        = number
}
