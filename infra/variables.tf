variable "config_file" {
  description = "The path of driftledger.yaml. A change takes effect on apply, with no rebuild."
  type        = string

  validation {
    condition     = fileexists(var.config_file)
    error_message = "There is no such file. `driftledger init` writes a first one."
  }

  validation {
    # Terraform reads only UTF-8. A file in another encoding is left for driftledger to judge.
    condition     = !can(file(var.config_file)) || can(yamldecode(file(var.config_file)))
    error_message = "The file is not valid YAML. `driftledger config check` names the line."
  }
}

variable "regions" {
  description = "The regions to watch. The hub's own is added, and with global_regions those of the global services."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for region in var.regions : can(regex("^[a-z]{2,4}(-[a-z]+)+-[0-9]+$", region))])
    error_message = "Each region must be a code such as eu-west-1."
  }
}

variable "global_regions" {
  description = "Whether to also watch us-east-1 and us-west-2, where IAM and other global services record their calls. If not, only the sweep brings those calls, up to half an hour late."
  type        = bool
  default     = true
  nullable    = false
}

variable "accounts" {
  description = "The accounts that forward to the hub, and that doctor expects to hear from. Without organization_id, the hub's own is added."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for account in var.accounts : can(regex("^[0-9]{12}$", account))])
    error_message = "Each account must be 12 digits, in quotes so that leading zeros stay."
  }

  validation {
    condition     = length(var.accounts) <= 230
    error_message = "The bus's policy, of 10,240 characters, has room for 230 accounts. Set organization_id, and list only those outside it."
  }
}

variable "organization_id" {
  description = "An organisation, all of whose accounts may forward to the hub."
  type        = string
  default     = null

  validation {
    condition     = var.organization_id == null || can(regex("^o-[a-z0-9]{10,32}$", var.organization_id))
    error_message = "An organisation's id looks like o-a1b2c3d4e5."
  }
}

variable "trail" {
  description = "The s3:// folder that holds the trail's AWSLogs/. Without it there is no sweep and no backfill."
  type        = string
  default     = ""
  nullable    = false

  validation {
    condition     = can(regex("^(s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](/[^*?]*)?)?$", var.trail)) && !can(regex("/AWSLogs(/|$)", var.trail))
    error_message = "Give s3://BUCKET/ or s3://BUCKET/PREFIX/, stopping before AWSLogs/."
  }
}

variable "trail_role" {
  description = "The ARN of a role to assume to read the trail, if its bucket's policy cannot be edited, as under Control Tower. The output bucket_roles has its policies."
  type        = string
  default     = null

  validation {
    condition     = var.trail_role == null || can(regex("^arn:[a-z-]+:iam::[0-9]{12}:role/[^*?]+$", var.trail_role))
    error_message = "Give a role's ARN, such as arn:aws:iam::222222222222:role/read-trail, with no *."
  }

  validation {
    condition     = var.trail_role == null || var.trail != ""
    error_message = "There is no trail for the role to read: set trail too."
  }
}

variable "state_buckets" {
  description = "The names of the buckets, in any account, that hold the configuration's states and code."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for bucket in var.state_buckets : can(regex("^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$", bucket))])
    error_message = "Give each bucket's name alone, such as acme-states, with no s3:// or key."
  }
}

variable "state_roles" {
  description = "By the name of a bucket in state_buckets, the ARN of a role to assume to read it. The output bucket_roles has their policies."
  type        = map(string)
  default     = {}
  nullable    = false

  validation {
    condition     = alltrue([for role in var.state_roles : can(regex("^arn:[a-z-]+:iam::[0-9]{12}:role/[^*?]+$", role))])
    error_message = "Give each role's ARN, such as arn:aws:iam::222222222222:role/read-states, with no *."
  }

  validation {
    condition     = length(setsubtract(keys(var.state_roles), var.state_buckets)) == 0
    error_message = "Each key must be one of state_buckets."
  }

  validation {
    condition     = length(jsonencode(var.state_roles)) <= 1800
    error_message = "A function's environment has room for 1,800 characters of buckets and roles. Give the other buckets the statements of bucket_policy_statements."
  }
}

variable "kms_keys" {
  description = "The ARNs of the customer managed keys that encrypt the states, the trail's files, and the secrets of hcp_terraform, code_host and tracing."
  type        = object({ states = optional(set(string), []), trail = optional(set(string), []), hcp_terraform = optional(set(string), []), code_host = optional(set(string), []), tracing = optional(set(string), []) })
  default     = {}
  nullable    = false

  validation {
    condition     = alltrue([for key in setunion(values(var.kms_keys)...) : can(regex("^arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/[a-z0-9-]+$", key))])
    error_message = "Give each key's own ARN, which ends in key/ID. IAM does not match an alias."
  }
}

variable "state_encryption" {
  description = "For states that OpenTofu encrypts, the ARNs of: the secrets of yours that hold their passphrases, the customer managed keys that encrypt those secrets, and the keys of their aws_kms key providers."
  type = object({
    passphrase_secrets = optional(set(string), [])
    secret_keys        = optional(set(string), [])
    kms_keys           = optional(set(string), [])
  })
  default  = {}
  nullable = false

  validation {
    condition     = alltrue([for secret in var.state_encryption.passphrase_secrets : can(regex("^arn:[a-z-]+:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[^*?]+-[A-Za-z0-9]{6}$", secret))])
    error_message = "Each of passphrase_secrets must be a secret's whole ARN, with its six last characters. A passphrase itself never goes here."
  }

  validation {
    condition     = alltrue([for key in setunion(var.state_encryption.kms_keys, var.state_encryption.secret_keys) : can(regex("^arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/[a-z0-9-]+$", key))])
    error_message = "Each of kms_keys and secret_keys must be a key's ARN, and not an alias."
  }
}

variable "hcp_terraform" {
  description = "For tfc:// states: the ARN of a secret of yours that holds an API token, and the address of Terraform Enterprise if you use it."
  type        = object({ secret_arn = string, address = optional(string, "") })
  default     = null

  validation {
    condition     = var.hcp_terraform == null || can(regex("^arn:[a-z-]+:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[^*?]+-[A-Za-z0-9]{6}$", var.hcp_terraform.secret_arn))
    error_message = "secret_arn must be the whole ARN of a Secrets Manager secret, with its suffix of six characters, and never the token itself."
  }

  validation {
    condition     = var.hcp_terraform == null || can(regex("^(https://.+)?$", var.hcp_terraform.address))
    error_message = "address must start with https://."
  }
}

variable "code_host" {
  description = "For the pull requests that Keep opens: github or gitlab, the ARN of a secret of yours that holds a token, and the API's URL if you host it yourself."
  type        = object({ kind = string, secret_arn = string, api_url = optional(string, "") })
  default     = null

  validation {
    condition     = var.code_host == null || can(regex("^(github|gitlab)$", var.code_host.kind))
    error_message = "kind must be github or gitlab."
  }

  validation {
    condition     = var.code_host == null || can(regex("^arn:[a-z-]+:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[^*?]+-[A-Za-z0-9]{6}$", var.code_host.secret_arn))
    error_message = "secret_arn must be the whole ARN of a Secrets Manager secret, with its suffix of six characters, and never the token itself."
  }

  validation {
    condition     = var.code_host == null || can(regex("^(https://.+)?$", var.code_host.api_url))
    error_message = "api_url must start with https://."
  }
}

variable "tracing" {
  description = "To look up who approved each pipeline run. For each of github, gitlab and hcp_terraform that you use: the ARN of a secret of yours that holds a read-only token, and the API's URL if you host it yourself."
  type        = map(object({ secret_arn = string, api_url = optional(string, "") }))
  default     = {}
  nullable    = false

  validation {
    condition     = length(setsubtract(keys(var.tracing), ["github", "gitlab", "hcp_terraform"])) == 0
    error_message = "Each key must be github, gitlab or hcp_terraform."
  }

  validation {
    condition     = alltrue([for host in var.tracing : can(regex("^arn:[a-z-]+:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[^*?]+-[A-Za-z0-9]{6}$", host.secret_arn))])
    error_message = "secret_arn must be the whole ARN of a Secrets Manager secret, with its suffix of six characters, and never the token itself."
  }

  validation {
    condition     = alltrue([for host in var.tracing : can(regex("^(https://.+)?$", host.api_url))])
    error_message = "api_url must start with https://."
  }
}

variable "inventory" {
  description = "Where to list live resources each day, to measure coverage: resource-explorer[:VIEW-ARN], config[:AGGREGATOR] or tagging[:REGION,...]. Empty measures none."
  type        = string
  default     = ""
  nullable    = false

  validation {
    condition = var.inventory == "" || anytrue([for form in [
      "resource-explorer(:arn:[a-z-]+:resource-explorer-2:[a-z0-9-]+:[0-9]{12}:view/[A-Za-z0-9-]+/[A-Za-z0-9-]+)?",
      "config(:[A-Za-z0-9_-]+)?",
      "tagging(:[a-z]+(-[a-z]+)+-[0-9]+(,[a-z]+(-[a-z]+)+-[0-9]+)*)?",
    ] : can(regex("^${form}$", var.inventory))])
    error_message = "Write resource-explorer, resource-explorer:VIEW-ARN, config, config:AGGREGATOR-NAME, tagging or tagging:eu-west-1,us-east-1."
  }
}

variable "inspection" {
  description = "Turns on the inspect function, with what `driftledger provider upload` prints. Above 0, resources_per_hour also has it work through whole states."
  type        = object({ provider_version = string, provider_sha256 = string, resources_per_hour = optional(number, 0) })
  default     = null

  validation {
    condition     = var.inspection == null || can(regex("^[0-9]+[.][0-9]+[.][0-9]+(-[a-z]+[0-9]*)? [0-9a-f]{64}$", "${var.inspection.provider_version} ${var.inspection.provider_sha256}"))
    error_message = "Give provider_version and provider_sha256 as `driftledger provider upload` prints them."
  }

  validation {
    condition     = var.inspection == null || try(var.inspection.resources_per_hour >= 0 && var.inspection.resources_per_hour <= 18000, false)
    error_message = "resources_per_hour must be from 0 to 18000, which is about as many as the function has time for."
  }
}

variable "session_roles" {
  description = "Forward AssumeRole records only for these role ARNs, in which * matches anything. Empty forwards all but those of AWS services."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for role in var.session_roles : can(regex("^arn:[a-z*-]+:iam::[0-9*]+:role/.+$", role)) && !strcontains(role, "**")])
    error_message = "Each role must look like arn:aws:iam::*:role/ci/*, with no ** in it."
  }
}

variable "seal_lock" {
  description = "How S3 Object Lock keeps each new seal. A permission can lift GOVERNANCE. Nobody can lift COMPLIANCE until the days have passed."
  type        = object({ mode = optional(string, "GOVERNANCE"), days = optional(number, 731) })
  default     = {}
  nullable    = false

  validation {
    condition     = contains(["GOVERNANCE", "COMPLIANCE"], var.seal_lock.mode)
    error_message = "mode must be GOVERNANCE or COMPLIANCE."
  }

  validation {
    condition     = var.seal_lock.days >= 1 && var.seal_lock.days <= 36500 && floor(var.seal_lock.days) == var.seal_lock.days
    error_message = "days must be a whole number from 1 to 36500."
  }
}

variable "auditors" {
  description = "The ARNs of the roles, users or accounts that may assume the read-only auditor role. With none, there is no such role."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for auditor in var.auditors : can(regex("^arn:[a-z-]+:iam::[0-9]{12}:(root|(role|user)/[^*?]+)$", auditor))])
    error_message = "Each auditor must look like arn:aws:iam::111111111111:role/audit, or end in :root for an account, with no *."
  }
}

variable "slack_interactivity" {
  description = "Whether to make the function URL that Slack's buttons and slash command call. By default, yes in the commercial partition: GovCloud and China have no function URLs."
  type        = bool
  default     = null
}

variable "alarm_topics" {
  description = "The ARNs of SNS topics, in the hub's region, that are told when an alarm starts and ends."
  type        = list(string)
  default     = []
  nullable    = false

  validation {
    condition     = length(var.alarm_topics) <= 5 && alltrue([for topic in var.alarm_topics : can(regex("^arn:[a-z-]+:sns:", topic))])
    error_message = "Give at most five ARNs of SNS topics."
  }
}

variable "monitoring" {
  description = "Whether to make the CloudWatch alarms and dashboard. Turn it off if you watch the metrics with something else."
  type        = bool
  default     = true
  nullable    = false
}

variable "paused" {
  description = "Stop the functions' triggers and schedules. Events wait on the queues for up to 14 days."
  type        = bool
  default     = false
  nullable    = false
}

variable "deletion_protection" {
  description = "Whether the ledger, its seals and the configuration's history refuse to be destroyed, and the Slack secret stays recoverable."
  type        = bool
  default     = true
  nullable    = false
}

variable "log_retention_days" {
  description = "How long the functions' logs are kept."
  type        = number
  default     = 90
  nullable    = false

  validation {
    condition     = contains([1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653], var.log_retention_days)
    error_message = "CloudWatch Logs takes only certain periods, such as 7, 30, 90, 365 or 731 days."
  }
}

variable "name" {
  description = "The table's name, and the start of every other. Changes to anything so named count as changes to driftledger."
  type        = string
  default     = "driftledger"
  nullable    = false

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{1,27}[a-z0-9]$", var.name)) && var.name != "default"
    error_message = "The name must be 3 to 29 lowercase letters, digits and hyphens, start with a letter, and not be \"default\"."
  }
}

variable "artifacts" {
  description = "The folder that holds each function's zip: the unpacked functions archive of this release. By default dist/, where `make build` puts them."
  type        = string
  default     = null
}
