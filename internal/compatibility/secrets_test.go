package compatibility

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// The first release made testdata/secrets.* from a trail of made-up secrets, many of which it kept.
const (
	secretsTrail  = "secrets.trail.json.gz"
	secretsDump   = "secrets.jsonl.gz"
	secretsBundle = "secrets.zip"
	verifyOnTrail = "evidence verify --key v1/audit.pub --trail " + secretsTrail + " "
)

// echoingCall has a message that repeats one word of a removed command. Only the original record can show that.
const echoingCall = "planted-71"

var plantedSecret = regexp.MustCompile(`canary\d+|q7Lx2VbN\w+`)

func inCopyOfTestdata(t *testing.T) *session {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata")))
	t.Chdir(dir)
	write(t, configFile, []byte(`pipelines: [{name: ci, roles: ["arn:aws:iam::*:role/ci"]}]`))
	s := onFile(t, ledgerFile)
	s.now = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC) // after the ledger was made
	return s
}

func TestBundleUnderEarlierRedactionAgreesWithItsTrail(t *testing.T) {
	inCopyOfTestdata(t).bare(verifyOnTrail + secretsBundle)
}

func TestAmendmentsRepeatNoSecretThatWasStored(t *testing.T) {
	for _, command := range []string{"scan " + secretsTrail, "reclassify --since 2026-03-01"} {
		t.Run(strings.Fields(command)[0], func(t *testing.T) {
			s := inCopyOfTestdata(t)
			s.run("ledger import " + secretsDump)
			s.run(command)
			s.withLedger(func(l *ledger.Ledger) {
				for _, id := range gjson.Get(s.run(allChanges), "..#.event_id").Array() {
					revisions, err := l.RevisionsOf(t.Context(), id.Str)
					check(t, err)
					last := revisions[len(revisions)-1]
					if id.Str == echoingCall && !strings.HasPrefix(command, "scan") {
						continue
					}
					last.Filed = nil // the keys of earlier entries, which have a secret if it was the resource's name
					if secret := plantedSecret.Find(store.Encode(last)); secret != nil {
						t.Errorf("the last revision of %s has %s", id.Str, secret)
					}
					if strings.HasPrefix(id.Str, "plain") && last.Change.Hash != revisions[0].Change.Hash {
						t.Errorf("%s lost nothing, and has another hash", id.Str)
					}
				}
			})

			s.run("evidence seal --key v1/audit.key")
			s.run("evidence audit --key v1/audit.pub")
			s.run("evidence export --period 2026-03-02 --key v1/audit.key --out new.zip")
			s.bare(verifyOnTrail + "--earlier " + secretsBundle + " new.zip")
		})
	}
}
