package catalog

import (
	"slices"
	"strings"
)

// regularVerbs begin the names of writes, and take -ed or -d.
var regularVerbs = strings.Fields(`
	abort accept access acknowledge acquire activate add advertise allocate allow alter amend approve archive assign associate
	assume attach authenticate authorize backtrack bundle bypass call change check checkpoint claim clear clone close complete
	compose configure confirm connect continue convert create deactivate deauthorize decline decode decrease decrypt define
	delete deliver deploy deprecate deprovision deregister derive detach disable disallow disassociate discard disconnect
	dismiss dispose dissociate distribute drain duplicate edit enable encrypt end enroll enter evaluate evict exchange exclude
	execute exit expire export extend fail federate finalize flush generate grant group handle import include increase index
	ingest initialize initiate inject insert install instantiate integrate interrupt invalidate invite invoke issue join launch
	link load lock manage mark merge migrate monitor mount move mutate open opt pass patch pause peer perform persist populate
	post prepare process promote provide provision publish purchase purge push rate rebalance reboot recall receive record
	redact redeem refresh regenerate register reimport reinvite reject release reload remove rename renew reorder replace
	replicate report request reschedule reserve resize resolve respond restart restore resume resync retain retire return
	reverse revoke rotate save scale schedule scope share sign snooze start store stream subscribe suspend switch sync synchronize
	terminate test toggle train transform transition translate unarchive unassign unauthorize undeploy undeprecate ungroup
	unlink unload unlock unmonitor unpeer unpublish unregister unshare unsubscribe unsuspend update upgrade upload upsert use
	vote wipe`)

// irregularVerbs are the others, with their past tenses. Put is worded as Set.
var irregularVerbs = map[string]string{
	"apply": "applied", "backup": "backed up", "begin": "began", "build": "built", "cancel": "cancelled",
	"checkout": "checked out", "commit": "committed", "copy": "copied", "deny": "denied", "drop": "dropped",
	"failover": "failed over", "forget": "forgot", "hide": "hid", "hold": "held", "label": "labelled", "leave": "left",
	"log": "logged", "logout": "logged out", "make": "made", "modify": "modified", "notify": "notified", "override": "overrode",
	"put": "set", "rebuild": "rebuilt", "redrive": "redrove", "resend": "resent", "reset": "reset", "retry": "retried",
	"rollback": "rolled back", "run": "ran", "send": "sent", "set": "set", "setup": "set up", "shrink": "shrank",
	"shutdown": "shut down", "signal": "signalled", "skip": "skipped", "split": "split", "stop": "stopped",
	"submit": "submitted", "swap": "swapped", "switchover": "switched over", "tag": "tagged", "take": "took",
	"transfer": "transferred", "unlabel": "unlabelled", "untag": "untagged", "verify": "verified", "withdraw": "withdrew",
	"write": "wrote",
}

// PastTense gives "switched over" for "switchover". It knows only the verbs of writes, in lower case:
// the first word of a call's name is not always a verb.
func PastTense(verb string) (past string, ok bool) {
	if _, regular := slices.BinarySearch(regularVerbs, verb); regular {
		return strings.TrimSuffix(verb, "e") + "ed", true
	}
	past, ok = irregularVerbs[verb]
	return past, ok
}

// Split gives the verb and the noun of a call's name, without a leading Batch, Bulk or Admin. A few services
// put the noun first: Instruments_Create, or with a second noun, Preferences_CreatePaymentProfile.
func Split(name string) (verb, noun string) {
	before, after, _ := strings.Cut(name, "_")
	verb, noun = firstWord(after)
	_, writes := PastTense(strings.ToLower(verb))
	switch {
	case !writes && !slices.Contains(readVerbs, verb):
		return firstWord(name)
	case noun == "":
		return verb, before
	}
	return verb, noun
}

// NounFirst reports whether the call is named as Instruments_Create is.
func (c Call) NounFirst() bool {
	_, after, found := strings.Cut(c.Name, "_")
	verb, _ := firstWord(after)
	return found && verb == c.Verb
}

func firstWord(name string) (word, rest string) {
	if name == "" {
		return "", ""
	}
	end := 1
	for end < len(name) && name[end] >= 'a' && name[end] <= 'z' {
		end++
	}
	word, rest = strings.ToUpper(name[:1])+name[1:end], name[end:]
	if (word == "Batch" || word == "Admin" || word == "Bulk") && rest != "" {
		return firstWord(rest)
	}
	return word, rest
}
