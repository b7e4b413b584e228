provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true
  s3_use_path_style       = true

  default_tags {
    tags = { team = "ferries", stage = var.stage }
  }
  ignore_tags {
    key_prefixes = ["scanner:"]
  }
}

# For the types whose tags moto does not keep as AWS does.
provider "aws" {
  alias                   = "untagged"
  region                  = "us-east-1"
  skip_metadata_api_check = true
  s3_use_path_style       = true
}

variable "stage" {
  default = "live"
}
