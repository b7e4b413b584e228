# The next fixture's configuration. It must use every key.
version: 1
accounts: {"111111111111": prod, "333333333333": sandbox}
pipelines:
  - name: infra-ci
    roles: ["arn:aws:iam::*:role/ci/apply"]
    sessions: ["gha-*"]
    assumed_by: ["arn:aws:iam::*:role/ci/runner"]
    repository: github:acme/infra
    session_name: "gha-{run}"
    run_url: "https://ci.example.com/{repository}/{run}"
  - name: apps-ci
    roles: ["arn:aws:iam::*:role/ci/apps"]
automation:
  - name: tuner
    roles: ["arn:aws:iam::*:role/tuner"]
    calls: ["logs:PutRetentionPolicy"]
    accounts: ["111111111111"]
    addresses: ["aws_cloudwatch_log_group.tuned"]
    tags: {team: "pay*"}
  - preset: vpc-cni
    roles: ["arn:aws:iam::*:role/nodes"]
ignore:
  - name: trials
    reason: they last a day
    roles: ["arn:aws:iam::*:role/tester"]
    calls: ["logs:*"]
    accounts: ["111111111111"]
    addresses: ["aws_cloudwatch_log_group.applied"]
    tags: {team: payments}
reclassify:
  - {calls: ["lambda:PublishVersion"], effect: operation}
severity:
  - level: critical
    reason: it holds card data
    roles: ["arn:aws:iam::*:role/break-glass"]
    calls: ["logs:*"]
    accounts: ["111111111111"]
    addresses: ["aws_cloudwatch_log_group.*"]
    tags: {team: payments}
owners:
  - name: platform
    slack: "#platform"
  - name: payments
    slack: "#payments"
    tags: {team: payments}
    accounts: ["333333333333"]
    approvers: ["lee@example.com"]
    digest_only: {below: medium, unmanaged: true}
default_owner: platform
states:
  - name: "{stack}"
    source: "states/{stack}.tfstate"
    exclude: [scratch]
    owner: platform
    pipeline: infra-ci
    account: "111111111111"
    region: eu-west-1
    code: code
    var_files: [prod.tfvars]
    variables: {stage: prod}
    workspace: default
    encryption:
      passphrase_env: TOFU_PASSPHRASE
      passphrase_secret: "arn:aws:secretsmanager:eu-west-1:111111111111:secret:tofu/{stack}"
      kms_key: arn:aws:kms:eu-west-1:111111111111:alias/tofu
    repository: github:acme/infra
    repository_folder: "stacks/{stack}"
modules:
  approved: ["git::https://git.example.com/modules*"]
  owners:
    - {owner: platform, sources: ["git::https://git.example.com/modules*"]}
coverage:
  required_tags: [team]
approvers: ["omar@example.com"]
break_glass:
  - {name: emergency, roles: ["arn:aws:iam::*:role/break-glass"]}
incidents:
  - {name: outage, from: "2026-03-01 14:00", until: "2026-03-01 18:30", accounts: ["111111111111"]}
escalation:
  slack: "#leads"
  deadlines: {critical: 30min, high: 3d, medium: 2w, low: 60d}
digest: {slack: "#weekly", timezone: Europe/Berlin}
sinks:
  - {name: pager, type: webhook, url_env: PAGER_URL, secret_env: PAGER_SECRET}
routes:
  - {owners: platform, accounts: "111111111111", min_severity: critical, slack: "#urgent", sinks: pager}
