package catalog

import (
	"slices"
	"strings"
	"testing"
)

// notVerbs begin the names of some changes, and have no past tense.
const notVerbs = "a account application back connector cross d dashboards g gateway managed member object p personalization replication un"

func TestEveryChangeHasARealVerb(t *testing.T) {
	if !slices.IsSorted(regularVerbs) {
		t.Error("regularVerbs is not sorted")
	}
	for call := range All() {
		word := strings.ToLower(call.Verb)
		if _, ok := PastTense(word); call.Class == Change && !ok && !slices.Contains(strings.Fields(notVerbs), word) {
			t.Errorf("%s (%s:%s) is in no list of verbs", word, call.Prefix, call.Name)
		}
	}
}

func TestPastTense(t *testing.T) {
	for name, want := range map[string]string{
		"SwitchoverBlueGreenDeployment": "switched over", "AdminDisableUser": "disabled", "ShutdownGateway": "shut down",
		"WithdrawByoipCidr": "withdrew", "DeployWorkspaceApplications": "deployed", "Instruments_Create": "created", "MemberAdd": "",
	} {
		verb, _ := Split(name)
		if got, _ := PastTense(strings.ToLower(verb)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
