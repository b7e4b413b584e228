// Package config reads driftledger.yaml.
package config

// Config is a validated configuration. The zero value is that of a user with no file.
//
// The doc, required and enum tags of these types make the JSON Schema. On an inline field, required names a key.
type Config struct {
	Version      int                `yaml:"version" doc:"The format: 1."`
	Accounts     map[string]string  `yaml:"accounts" doc:"A name to show for each account id."`
	Pipelines    []Pipeline         `yaml:"pipelines" doc:"The trusted ways to run Terraform."`
	Automation   []Automation       `yaml:"automation" doc:"Trusted actors other than Terraform. The first that fits wins."`
	Ignore       []Ignore           `yaml:"ignore" doc:"Changes that are stored but open no finding. The first rule that fits wins."`
	Reclassify   []Reclassification `yaml:"reclassify" doc:"Overrides of whether a write alters configuration. The first rule that fits wins."`
	Severity     []SeverityRule     `yaml:"severity" doc:"Overrides of severity. The first rule that fits wins."`
	Owners       []Owner            `yaml:"owners" doc:"The teams that are told of changes."`
	DefaultOwner string             `yaml:"default_owner" doc:"The owner of whatever no other rule places."`
	States       []State            `yaml:"states" doc:"Where Terraform state is kept."`
	Modules      Modules            `yaml:"modules" doc:"The rules of module governance."`
	Coverage     Coverage           `yaml:"coverage" doc:"What coverage expects of live resources."`
	Approvers    Globs              `yaml:"approvers" doc:"Patterns for the names or e-mail addresses of those who may approve any exception."`
	BreakGlass   []BreakGlass       `yaml:"break_glass" doc:"Roles for emergencies. Their changes page nobody, and are reviewed afterwards."`
	Incidents    []Incident         `yaml:"incidents" doc:"Declared windows. Changes in one page nobody, and are reviewed afterwards."`
	Escalation   Escalation         `yaml:"escalation" doc:"What happens to a finding that stays open."`
	Digest       Digest             `yaml:"digest" doc:"The weekly digest."`
	Sinks        []Sink             `yaml:"sinks" doc:"Webhooks and Microsoft Teams workflows that are told of findings."`
	Routes       []Route            `yaml:"routes" doc:"Which channels and sinks hear of what, by owner, account and severity."`

	// Hash identifies the configuration's meaning: comments, layout and the file's place do not alter it.
	Hash string `yaml:"-"`
	// Text is the file as it was read, in UTF-8.
	Text string `yaml:"-"`
	// Blank means that there is no file, or nothing in it but white space.
	Blank bool `yaml:"-"`
	// Dir is the folder, or s3:// prefix, that the paths in it are relative to.
	Dir string `yaml:"-"`
}

// Pipeline is a trusted way to run Terraform.
type Pipeline struct {
	Name      string `yaml:"name" required:"true" doc:"A unique name."`
	Roles     Globs  `yaml:"roles" doc:"Patterns for role ARNs, with the role's path."`
	Sessions  Globs  `yaml:"sessions" doc:"Patterns for the session name, which the caller chooses."`
	AssumedBy Globs  `yaml:"assumed_by" doc:"Patterns for who may assume the role: an OIDC or SAML subject, or an ARN."`

	Repository  string `yaml:"repository" doc:"Where its commits are looked up if no OIDC subject says: github:OWNER/NAME or gitlab:GROUP/NAME."`
	SessionName string `yaml:"session_name" doc:"How its sessions are named, with {run}, {attempt}, {commit}, {pull_request} and * for what varies."`
	RunURL      string `yaml:"run_url" doc:"The link to a run, with the same placeholders and {repository}."`
}

// Automation is a trusted actor other than Terraform. It needs roles; the rest of its Match narrows the trust.
type Automation struct {
	Name   string `yaml:"name" doc:"A unique name. The default is the preset's."`
	Preset string `yaml:"preset" doc:"A controller, such as karpenter. The roles are trusted only with what it does."`
	Match  `yaml:",inline" required:"roles"`
}

// Owner is a team.
type Owner struct {
	Name       string            `yaml:"name" required:"true" doc:"A unique name."`
	Slack      string            `yaml:"slack" doc:"The channel for alerts, in quotes."`
	Tags       map[string]string `yaml:"tags" doc:"A resource with all of these tags is this owner's."`
	Accounts   []string          `yaml:"accounts" doc:"A resource in one of these accounts is this owner's."`
	DigestOnly DigestOnly        `yaml:"digest_only" doc:"The changes that get no alert."`
	Approvers  Globs             `yaml:"approvers" doc:"Patterns for those who may also approve exceptions for this owner's resources."`
}

// DigestOnly names the changes that an owner is not alerted to.
type DigestOnly struct {
	Below     Level `yaml:"below" doc:"No alert below this severity."`
	Unmanaged bool  `yaml:"unmanaged" doc:"No alert for a resource that is in no state."`
}

// State is where one state, or a family of them, is kept.
type State struct {
	Name     string `yaml:"name" doc:"The name in findings and alerts."`
	Source   string `yaml:"source" required:"true" doc:"A path, s3://bucket/key or tfc://org/workspace. It may hold * and {captures}."`
	Exclude  Globs  `yaml:"exclude" doc:"Patterns for the paths to leave out of source. Each may match a whole path, or its end after a slash."`
	Owner    string `yaml:"owner" doc:"One of owners."`
	Pipeline Names  `yaml:"pipeline" doc:"The pipelines that may apply it."`
	Account  string `yaml:"account" doc:"The account of resources whose entry does not say."`
	Region   string `yaml:"region" doc:"The region of resources whose entry does not say."`
	Code     string `yaml:"code" doc:"The folder of its Terraform code, or of its Terragrunt unit."`

	VarFiles  []string         `yaml:"var_files" doc:"The files that Terraform is given with -var-file, relative to code. Later ones win."`
	Variables map[string]Value `yaml:"variables" doc:"The values that Terraform is given with -var or TF_VAR_. They win over files. Leave out secrets."`
	Workspace string           `yaml:"workspace" doc:"The value of terraform.workspace."`

	Encryption Encryption `yaml:"encryption" doc:"Where its keys are kept, if OpenTofu encrypts it."`

	Repository       string `yaml:"repository" doc:"Where pull requests for its code go: github:OWNER/NAME or gitlab:GROUP/NAME."`
	RepositoryFolder string `yaml:"repository_folder" doc:"The folder of the repository that code is a copy of. The default is its root."`
}

// Coverage holds what is expected of live resources.
type Coverage struct {
	RequiredTags []string `yaml:"required_tags" doc:"The tag keys that every resource must have. The default is owner, environment and application."`
}

// Modules holds the rules of module governance.
type Modules struct {
	Approved Globs         `yaml:"approved" doc:"Patterns for the module sources that you approve."`
	Owners   []ModuleOwner `yaml:"owners" doc:"Who maintains which modules. The first entry that fits wins."`
}

// ModuleOwner names the team that maintains some modules.
type ModuleOwner struct {
	Owner   string `yaml:"owner" required:"true" doc:"One of owners."`
	Sources Globs  `yaml:"sources" required:"true" doc:"Patterns for the sources of its modules."`
}
