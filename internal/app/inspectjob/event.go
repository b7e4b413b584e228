package inspectjob

// Job is work that the inspect function does when it is invoked by name, and not by its queue or the table's stream.
type Job string

// The jobs.
const (
	// Rounds goes on with the daily rounds.
	Rounds Job = "rounds"
	// Unread makes a request for each finding that calls for one, in the place of those that were lost.
	Unread Job = "unread"
	// Check tries the provider and the role, and replies with a Health. It stores nothing.
	Check Job = "check"
)

// Event names the job to run.
type Event struct {
	Job Job `json:"job"`
	// Accounts are those in which Check assumes the role.
	Accounts []string `json:"accounts,omitempty"`
}

// Health is what Check found.
type Health struct {
	Version string `json:"version"` // the provider's
	// ProviderError says why the provider does not run, and RoleErrors, by account, why the role cannot be assumed.
	ProviderError string            `json:"provider_error,omitempty"`
	RoleErrors    map[string]string `json:"role_errors,omitempty"`
}
