# States that OpenTofu encrypts. The configuration says which secret or key is for which state: this lets the functions use them.

locals {
  # For each function that reads states.
  encryption_statements = {
    ReadStatePassphrases = {
      actions   = ["secretsmanager:GetSecretValue"]
      resources = tolist(var.state_encryption.passphrase_secrets)
    }
    DecryptStatePassphrases = {
      actions   = ["kms:Decrypt"]
      resources = [for key in var.state_encryption.secret_keys : key if length(var.state_encryption.passphrase_secrets) > 0]
      like      = { "kms:EncryptionContext:SecretARN" = tolist(var.state_encryption.passphrase_secrets) }
    }
    # OpenTofu gives its data keys no encryption context, so there is none to require.
    DecryptStateDataKeys = {
      actions   = ["kms:Decrypt"]
      resources = tolist(var.state_encryption.kms_keys)
    }
  }
}
