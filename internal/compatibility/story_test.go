package compatibility

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const (
	web  = "sg-0000000000000000a"
	db   = "sg-0000000000000000b"
	busy = "sg-0000000000000000c"
	// appliedCommit is what the pipeline says that it applied.
	appliedCommit = "0123456789abcdef0123456789abcdef01234567"
)

func logGroups() []string {
	return []string{"acked", "excepted", "closed", "planned", "drifted", "foreign", "cards", "tuned"}
}

func stateFile(serial int64, more ...story.Instance) []byte {
	more = append(more, story.Group("web", web), story.Group("db", db), story.Group("busy", busy))
	for _, name := range logGroups() {
		more = append(more, logs(name))
	}
	return []byte(story.StateFile(serial, more...))
}

func logs(name string) story.Instance {
	return story.Resource("aws_cloudwatch_log_group", name, fmt.Sprintf(
		`{"id":%q,"name":%[1]q,"arn":%q,"retention_in_days":30,"tags":{"team":"payments"}}`, name, logsARN(name)))
}

func logsARN(name string) string {
	return "arn:aws:logs:" + story.Region + ":" + story.Account + ":log-group:" + name
}

func program(role string) story.Caller {
	return story.Caller{Role: role, Session: "run", Key: "ASIA" + strings.ToUpper(role), Agent: "Boto3/1.40.0"}
}

// records gives the morning's calls, some that arrive after them, and those for a later version to scan.
func records() (first, late, later []*cloudtrail.Record) {
	dana, at := story.Console("dana@example.com"), story.At
	runner, apply := program("ci/runner"), story.Pipeline("ci/apply", "ASIAAPPLY")
	apply.Agent += " commit/" + appliedCommit
	awaited, apps := story.Pipeline("ci/apply", "ASIAAWAITED"), story.Pipeline("ci/apps", "ASIAAPPS")
	const trail = `{"name":"arn:aws:cloudtrail:` + story.Region + ":" + story.Account + `:trail/main"}`
	first = []*cloudtrail.Record{
		runner.Assume(at(1), apply),
		apply.Retain(at(2), "tuned", 30),
		program("tuner").Retain(at(3), "tuned", 14),
		dana.OpenPort(at(5), web, 22),
		dana.OpenPort(at(6), db, 5432), dana.ClosePort(at(7), db, 5432),
		dana.Retain(at(8), "acked", 1), dana.Retain(at(9), "excepted", 1),
		dana.Retain(at(10), "closed", 1), dana.Retain(at(11), "planned", 1),
		apps.Retain(at(12), "foreign", 1),
		program("break-glass").Retain(at(13), "cards", 1),
		dana.CreateLogs(at(14), "stray", "payments"),
		dana.CreateLogs(at(15), "adopted", ""),
		program("script").CreateLogs(at(16), "scripted", ""),
		// The next state gives these an address. That amends both, and withdraws the second one's finding.
		apply.CreateLogs(at(17), "applied", ""), program("tester").Retain(at(18), "applied", 7),
		dana.OpenPort(at(19), busy, 21),
		dana.Call(at(38), "cloudtrail", "StopLogging", trail, ""), dana.Call(at(39), "cloudtrail", "StartLogging", trail, ""),
	}
	// An open finding with a history long enough for a checkpoint.
	for i := range 66 {
		first = append(first, apply.OpenPort(at(20+float64(i)/4), busy, 8000+i))
	}
	late = []*cloudtrail.Record{
		dana.OpenPort(at(6.5), db, 3306), // reopens a finding that had closed
		dana.OpenPort(at(95), db, 6379),
		apps.OpenPort(at(96), db, 8080),       // waits for its own state to claim the rule
		awaited.Retain(at(99), "applied", 30), // its session is still to come
	}
	later = []*cloudtrail.Record{
		runner.Assume(at(98), awaited),     // amends the change that waits for it
		dana.ClosePort(at(110), web, 22),   // closes a stored finding
		apply.Retain(at(111), "acked", 30), // is trusted only by its stored session
		dana.OpenPort(at(36.1), busy, 23),  // is replayed from the checkpoint
		dana.DeleteLogs(at(112), "stray"),
	}
	return first, late, later
}

func writeTrail(t *testing.T, name string, records ...*cloudtrail.Record) {
	t.Helper()
	data, err := json.Marshal(struct{ Records []*cloudtrail.Record }{records})
	check(t, err)
	writeGzip(t, name, data)
}

const planFile = `{"format_version": "1.2", "complete": true,
 "resource_drift": [{"address": "aws_cloudwatch_log_group.drifted", "mode": "managed",
   "change": {"actions": ["update"], "before": {"retention_in_days": 30}, "after": {"retention_in_days": 3}}}],
 "resource_changes": [
  {"address": "aws_cloudwatch_log_group.drifted", "mode": "managed",
   "change": {"actions": ["update"], "before": {"retention_in_days": 3}, "after": {"retention_in_days": 30}}},
  {"address": "aws_cloudwatch_log_group.planned", "mode": "managed", "change": {"actions": ["no-op"], "before": {}, "after": {}}}],
 "configuration": {"root_module": {"resources": [
  {"address": "aws_cloudwatch_log_group.planned", "expressions": {"retention_in_days": {}}}]}}}`

// writeEstate fills the working directory with the story's inputs, but for its state.
func writeEstate(t *testing.T) {
	first, late, later := records()
	writeTrail(t, "first.json.gz", first...)
	writeTrail(t, trailFile, append(first, late...)...)
	writeTrail(t, laterFile, later...)
	check(t, os.Mkdir("states", 0o750))
	check(t, os.Mkdir("code", 0o750))
	var code strings.Builder
	for _, name := range logGroups() {
		fmt.Fprintf(&code, "resource \"aws_cloudwatch_log_group\" %q {\n  name              = %[1]q\n  retention_in_days = 30\n}\n", name)
	}
	write(t, "code/main.tf", []byte(code.String()))
	write(t, "code/prod.tfvars", nil)
	write(t, "plan.json", []byte(planFile))
	write(t, "inventory.json", fmt.Appendf(nil, `{"ResourceTagMappingList": [{"ResourceARN": %q}, {"ResourceARN": %q}]}`,
		logsARN("cards"), logsARN("scripted")))
}

// tell plays the story into the session's ledger. It ends with an alert unsent and nothing unsealed.
func (s *session) tell() {
	s.now = story.At(40)
	write(s.t, stateName, stateFile(1, logs("forgotten"))) // the next version drops it, with no record of a deletion
	check(s.t, os.Chtimes(stateName, story.At(0), story.At(0)))
	s.run("scan --notify first.json.gz")
	s.run("evidence seal --key audit.key")

	s.now = story.At(70)
	write(s.t, stateName, stateFile(2, logs("adopted"), logs("applied")))
	dateStates(s.t)
	s.run("scan --notify")
	s.run("plan --name network --at 2026-03-02T10:05:00Z plan.json")
	for _, decision := range []struct{ command, resource, flags string }{
		{"finding ack", "acked", "--by dana@example.com"},
		{"finding take", "foreign", "--by lee@example.com"},
		{"exception request", "excepted", "--by dana@example.com --until 2026-03-20 --reason migration"},
		{"exception approve", "excepted", "--by omar@example.com"},
		{"exception request", "stray", "--by dana@example.com --until 2026-03-20 --reason trial --scope resource"},
		{"finding close", "closed", "--by omar@example.com --reason retired"},
		{"finding review", "cards", "--by omar@example.com --reason needed"},
	} {
		s.now = s.now.Add(time.Minute)
		id := gjson.Get(s.run("findings --format jsonl --resource "+decision.resource), "id").Str
		s.run(decision.command + " " + id + " --notify " + decision.flags)
	}
	s.run("coverage --inventory inventory.json")
	s.run("unmanaged decide " + logsARN("scripted") + " --way exclude --by dana@example.com --owner payments --review 90d --reason vendor")
	s.run("unmanaged approve " + logsARN("scripted") + " --by omar@example.com")
	s.run("escalations --notify")
	s.run("digest --notify")

	s.now = kept()
	s.run("scan " + trailFile)
	s.inspect()
	s.trace()
	s.run("evidence seal --key audit.key")
	s.saveProgress()
}

// inspect stores what the provider would read of the excepted log group.
func (s *session) inspect() {
	cfg, err := config.Parse(configFile, read(s.t, configFile))
	check(s.t, err)
	const wanted, live = `{"name":"excepted","retention_in_days":30}`, `{"name":"excepted","retention_in_days":1}`
	arguments := []string{"name", "retention_in_days"}
	answer := plan.Answer{Type: "aws_cloudwatch_log_group", Stored: wanted, Live: live, Planned: wanted, Arguments: arguments, Sets: arguments}
	reading := plan.NewReading("network", s.now, map[string]*plan.Observation{"aws_cloudwatch_log_group.excepted": answer.Observation()})
	s.withLedger(func(l *ledger.Ledger) {
		_, err := app.Service{Ledger: l, Config: cfg, Now: l.Now}.Ingester().Reading(s.t.Context(), reading)
		check(s.t, err)
	})
}

// trace looks the runs up on a GitHub where lee approved the pull request that was applied.
func (s *session) trace() {
	at := func(minute float64) string { return story.At(minute).UTC().Format(time.RFC3339) }
	mux := http.NewServeMux()
	for path, reply := range map[string]string{
		"commits/" + appliedCommit + "/pulls": fmt.Sprintf(`[{"number": 52, "title": "Keep logs <longer>", "user": {"login": "dana"},
			"merge_commit_sha": %q, "created_at": %q, "closed_at": %[3]q, "merged_at": %[3]q}]`, appliedCommit, at(-30), at(-10)),
		"pulls/52/reviews": fmt.Sprintf(`[{"user": {"login": "lee"}, "state": "APPROVED", "submitted_at": %q}]`, at(-20)),
	} {
		mux.HandleFunc("GET /repos/acme/infra/"+path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(reply)) })
	}
	server := httptest.NewServer(mux)
	defer server.Close()
	s.github = server.URL
	s.run("trace --since 2026-03-02")
	s.github = ""
}
