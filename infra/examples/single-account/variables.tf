variable "region" {
  description = "The hub's region."
  type        = string
}

variable "regions" {
  description = "Other regions to watch."
  type        = set(string)
  default     = []
}

variable "global_regions" {
  description = "Whether to also watch the regions of the global services."
  type        = bool
  default     = true
}

variable "trail" {
  description = "The s3:// folder that holds the trail's AWSLogs/."
  type        = string
}

variable "trail_role" {
  description = "A role to assume to read the trail."
  type        = string
  default     = null
}

variable "state_buckets" {
  description = "The buckets that hold the configuration's states."
  type        = set(string)
  default     = []
}

variable "state_roles" {
  description = "By bucket, a role to assume to read its states."
  type        = map(string)
  default     = {}
}

variable "kms_keys" {
  description = "The customer managed keys that encrypt the states and the trail."
  type        = object({ states = optional(set(string), []), trail = optional(set(string), []) })
  default     = {}
}

variable "alarm_topics" {
  description = "SNS topics for the hub's alarms."
  type        = list(string)
  default     = []
}

variable "inspection" {
  description = "What `driftledger provider upload` prints, to read live values through the provider."
  type        = object({ provider_version = string, provider_sha256 = string, resources_per_hour = optional(number, 0) })
  default     = null
}
