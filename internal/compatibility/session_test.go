package compatibility

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/driftledger/driftledger/internal/cli"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store/dump"
	"github.com/driftledger/driftledger/internal/store/sqlite"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

// A session runs commands in the working directory, on one ledger, at a time that the test sets.
type session struct {
	t     *testing.T
	cloud *standin.Cloud
	slack *slacktest.Server
	pager *httptest.Server
	now   time.Time
	// github is the address of a stand-in, once there is one.
	github string
	// Only one of these is set.
	file, table string
}

func onFile(t *testing.T, name string) *session {
	pager := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(pager.Close)
	return &session{t: t, cloud: storetest.Cloud(t), slack: slacktest.New(t), pager: pager, now: kept(), file: name}
}

func onTable(t *testing.T) *session {
	s := onFile(t, "")
	s.table = storetest.Table(t, s.cloud)
	return s
}

// bare runs a command that takes no ledger, and gives its output. Arguments have no spaces.
func (s *session) bare(line string) string {
	s.t.Helper()
	var out, complaints strings.Builder
	settings := map[string]string{"SLACK_BOT_TOKEN": "xoxb-test", "SLACK_API_URL": s.slack.URL}
	settings["PAGER_URL"], settings["PAGER_SECRET"] = s.pager.URL, "whsec_"+strings.Repeat("test", 8)
	if s.github != "" {
		settings["GITHUB_TOKEN"], settings["GITHUB_API_URL"] = "test", s.github
	}
	status := cli.Run(s.t.Context(), strings.Fields(line), cli.Env{
		Stdin: strings.NewReader(""), Stdout: &out, Stderr: &complaints,
		Now:    func() time.Time { return s.now },
		Getenv: func(name string) string { return settings[name] },
		AWS:    func(context.Context) (aws.Config, error) { return s.cloud.Config(), nil },
	})
	if status != 0 {
		s.t.Fatalf("driftledger %s: exit status %d\n%s%s", line, status, &out, &complaints)
	}
	return out.String()
}

// run is bare, on the session's ledger.
func (s *session) run(line string) string {
	s.t.Helper()
	if s.table != "" {
		return s.bare(line + " --table " + s.table)
	}
	return s.bare(line + " --db " + s.file)
}

// withStore opens the store for as long as use takes, so that a file is whole afterwards.
func (s *session) withStore(use func(dump.Store)) {
	if s.table != "" {
		use(storetest.Open(s.t, s.cloud, s.table))
		return
	}
	store, err := sqlite.OpenExisting(s.t.Context(), s.file)
	check(s.t, err)
	defer func() { check(s.t, store.Close()) }()
	use(store)
}

func (s *session) withLedger(use func(*ledger.Ledger)) {
	s.withStore(func(store dump.Store) { use(ledger.New(store, func() time.Time { return s.now })) })
}

// keys lists what the store holds, in order.
func (s *session) keys() (keys []string) {
	s.withStore(func(store dump.Store) {
		for item, err := range store.All(s.t.Context()) {
			check(s.t, err)
			keys = append(keys, item.Partition+" "+item.Sort)
		}
	})
	slices.Sort(keys)
	return keys
}

// saveTable writes each item in DynamoDB's own JSON, with none of the store's code in between.
func (s *session) saveTable(name string) {
	var lines []string
	pages := dynamodb.NewScanPaginator(dynamodb.NewFromConfig(s.cloud.Config()), &dynamodb.ScanInput{TableName: &s.table})
	for pages.HasMorePages() {
		page, err := pages.NextPage(s.t.Context())
		check(s.t, err)
		for _, item := range page.Items {
			line, err := attributevalue.MarshalMapJSON(item)
			check(s.t, err)
			lines = append(lines, string(line)+"\n")
		}
	}
	writeGzip(s.t, name, []byte(strings.Join(lines, "")))
}

func (s *session) restoreTable(name string) {
	packed, err := gzip.NewReader(bytes.NewReader(read(s.t, name)))
	check(s.t, err)
	lines, err := io.ReadAll(packed)
	check(s.t, err)
	client := dynamodb.NewFromConfig(s.cloud.Config())
	for line := range bytes.Lines(lines) {
		item, err := attributevalue.UnmarshalMapJSON(line)
		check(s.t, err)
		_, err = client.PutItem(s.t.Context(), &dynamodb.PutItemInput{TableName: &s.table, Item: item})
		check(s.t, err)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	check(t, err)
	return data
}

func write(t *testing.T, name string, data []byte) {
	t.Helper()
	check(t, os.WriteFile(name, data, 0o600))
}

func writeGzip(t *testing.T, name string, data []byte) {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(data)
	check(t, errors.Join(err, w.Close()))
	write(t, name, packed.Bytes())
}
