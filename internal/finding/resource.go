package finding

// Resource is an AWS resource and its ownership. State and Address are empty where no state holds it.
type Resource struct {
	ID      string `json:"id"`
	ARN     string `json:"arn"`
	State   string `json:"state"`
	Address string `json:"address"`
	Owner   string `json:"owner"`
	Account string `json:"account,omitempty"`
	Region  string `json:"region,omitempty"`
	Service string `json:"service,omitempty"` // the IAM and ARN namespace
	Type    string `json:"type,omitempty"`    // the IAM resource type: "role", "security-group"
}
