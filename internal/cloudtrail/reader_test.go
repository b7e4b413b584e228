package cloudtrail_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/driftledger/driftledger/internal/cloudtrail"
)

func indented(t failer, text string) string {
	t.Helper()
	value := jsontext.Value(text)
	if err := value.Indent(); err != nil {
		t.Fatalf("indent: %v", err)
	}
	return string(value)
}

// containers holds the records "a" and "b" in every form that Reader takes.
func containers(t failer) map[string]string {
	a, b, q := call("a"), call("b"), strconv.Quote
	file := trailFile(a, b)
	sns := func(record string) string { return `{"Type":"Notification","Message":` + q(event(record)) + `}` }
	logs := `{"messageType":"DATA_MESSAGE","logEvents":[{"id":"1","message":` + q(a) + `},{"message":` + q(b) + `}]}`
	data := q(base64.StdEncoding.EncodeToString([]byte(gzipped(t, logs))))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
	if err != nil {
		t.Fatalf("encode: %v", err)
	}
	return map[string]string{
		"trail file":       file,
		"two trail files":  trailFile(a) + trailFile() + trailFile(b),
		"array":            "[" + a + "," + b + ",]",
		"lines":            a + "\r\n\r\n" + b,
		"jq":               indented(t, a) + "\n" + indented(t, b),
		"events":           event(a) + "\n" + event(b),
		"SNS":              sns(a) + `{"Records":[{"EventSource":"aws:sns","Sns":` + sns(b) + `}]}`,
		"SQS":              `{"Messages":[{"Body":` + q(event(a)) + `}]}{"Records":[{"eventSource":"aws:sqs","body":` + q(sns(b)) + `}]}`,
		"logs":             `{"logEvents":[{"message":"CWL CONTROL MESSAGE: Checking health"}]}` + logs,
		"logs for Lambda":  `{"awslogs":{"data":` + data + `}}`,
		"logs by Kinesis":  `{"Records":[{"eventSource":"aws:kinesis","eventName":"aws:kinesis:record","kinesis":{"data":` + data + `}}]}`,
		"lookup":           `{"Meta":{"a":[1]},"Events":[{"EventName":"x","CloudTrailEvent":` + q(a) + `},{"CloudTrailEvent":` + q(b) + `}],"NextToken":"t","N":[1]}`,
		"lookup query":     "[" + q(a) + "," + q(b) + "]",
		"notepad":          "\ufeff" + strings.ReplaceAll(indented(t, file), "\n", "\r\n"),
		"UTF-16":           utf16,
		"gzip":             gzipped(t, utf16),
		"gzip twice":       gzipped(t, gzipped(t, file)),
		"gzip joined":      gzipped(t, trailFile(a)) + gzipped(t, trailFile(b)),
		"digest, Insights": `{"digestStartTime":"x","logFiles":[]}` + trailFile(a, `{"eventCategory":"Insight"}`, b),
	}
}

func TestContainers(t *testing.T) {
	want := []*cloudtrail.Record{parse(t, call("a")), parse(t, call("b"))}
	for name, input := range containers(t) {
		got, problems := readAll(new(cloudtrail.Reader), input)
		if diff := cmp.Diff(want, got); diff != "" || problems != nil {
			t.Errorf("%s: %q\n%s", name, problems, diff)
		}
		for range new(cloudtrail.Reader).Records(strings.NewReader(input)) {
			break // a reader that went on would panic
		}
	}
}

func TestBadInputIsNamedAndLosesNothing(t *testing.T) {
	a, b, bad := call("a"), call("b"), call("x", `"requestParameters":{"list":[{"k":"v"}]}`)
	packed := gzipped(t, trailFile(a, b))
	for _, c := range []struct{ name, input, ids, problem string }{
		{"empty", " \n", "", "nothing to read"},
		{"prose", "hello\nworld {x}\n", "", "line 1, column 1: not a CloudTrail record"},
		{"S3 event", trailFile(`{"eventSource":"aws:s3","eventName":"ObjectCreated:Put"}`), "", "column 13: not a CloudTrail record"},
		{"other event", event(`{"state":"running"}`), "", "not a CloudTrail record"},
		{"title", "Events of May\n" + a + "\n" + b, "a b", "line 1,"},
		{"line cut in a string", a + "\n" + bad[:40] + "\n" + b, "a b", "line 2, column 1: invalid JSON"},
		{"line cut in a list", a + "\n" + bad[:strings.Index(bad, "[")+1] + "\n" + b, "a b", "line 2,"},
		{"line of a cut file", trailFile(a, bad)[:len(a)+60] + "\n" + trailFile(b), "a b", "line 1,"},
		{"lost quote", trailFile(a, strings.Replace(bad, `"v"`, `"v`, 1), b), "a b", "invalid JSON"},
		{"lost brace", trailFile(a, bad[:len(bad)-1], b), "a b", "invalid JSON"},
		{"last record", trailFile(a, b, `{"a":tru}`), "a b", "invalid JSON"},
		{"indented", strings.Replace(indented(t, trailFile(a, bad, b)), `"v"`, "v", 1), "a b", "line 15, column 3"},
		{"number", trailFile(a, "7", b), "a b", "expected a JSON object"},
		{"bad time", trailFile(a, call("x", `"eventTime":"soon"`), b), "a b", `"soon" is not a time`},
		{"broken message", `{"Message":"{\"a\":"}` + a + b, "a b", "in the message there: the JSON is cut short"},
		{"cut in a record", trailFile(a, b, bad)[:2*len(a)+100], "a b", "cut short"},
		{"cut between records", `{"Records":[` + a + "," + b, "a b", "cut short"},
		{"cut gzip", packed[:len(packed)-4], "a b", "cut short"},
		{"large", trailFile(a, call("x", `"x":"`+strings.Repeat("x", 5<<20)+`"`), b), "a b", "4 MiB"},
		{"huge", trailFile(a, call("x", `"x":"`+strings.Repeat("x", 9<<20)+`"`), b), "a b", "4 MiB"},
		{"deep", trailFile(a, call("x", `"x":`+nested(200)), b), "a b", "200 levels"},
		{"very deep", trailFile(a, call("x", `"x":`+nested(50_000)), b), "a b", "200 levels"},
		{"deep lists", `{"Records":[` + strings.Repeat("[", 200_000), "", "200 levels"},
		{"deep objects", strings.Repeat(`{"a":`, 30_000), "", "200 levels"},
		{"deep envelopes", strings.Repeat(`{"detail":`, 20) + a + strings.Repeat("}", 20), "", "too many envelopes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			records, problems := readAll(new(cloudtrail.Reader), c.input)
			if ids(records) != c.ids || len(problems) != 1 || !strings.Contains(problems[0], c.problem) {
				t.Errorf("got %q and %q, want %q and %q", ids(records), problems, c.ids, c.problem)
			}
		})
	}
}

func TestLongInputIsStreamed(t *testing.T) {
	const count = 5000
	lines := strings.Repeat(call("a")+",\n", count)
	lost := errors.New("connection lost")
	source := strings.NewReader(`{"Records":[` + lines)
	var records int
	var last error
	for _, err := range new(cloudtrail.Reader).Records(io.MultiReader(iotest.HalfReader(source), iotest.ErrReader(lost))) {
		if records == 0 && source.Len() < len(lines)/2 {
			t.Fatalf("only %d of %d bytes were unread at the first record", source.Len(), len(lines))
		}
		last = err
		if err == nil {
			records++
		}
	}
	if records != count || !errors.Is(last, lost) || !strings.HasPrefix(last.Error(), "line 5001,") {
		t.Errorf("got %d records, then %v", records, last)
	}
}

// checkFastPath holds a Reader with Skip to the plain one, less the records that Skip chose.
func checkFastPath(t failer, input string) []*cloudtrail.Record {
	t.Helper()
	skip := func(_, name string, readOnly bool) bool { return readOnly != (name == "AssumeRole") }
	all, wantProblems := readAll(new(cloudtrail.Reader), input)
	var (
		want    []*cloudtrail.Record
		skipped cloudtrail.Skipped
	)
	for _, r := range all {
		switch {
		case r.ReadOnly == nil || !skip(r.Source, r.Name, *r.ReadOnly):
			want = append(want, r)
		case *r.ReadOnly:
			skipped.Reads++
		default:
			skipped.Writes++
		}
	}
	fast := &cloudtrail.Reader{Skip: skip}
	got, problems := readAll(fast, input)
	if marshal(t, got) != marshal(t, want) || !slices.Equal(problems, wantProblems) || fast.Skipped != skipped {
		t.Fatalf("fast: %q, %+v, %q\nplain: %q, %+v, %q", ids(got), fast.Skipped, problems, ids(want), skipped, wantProblems)
	}
	return all
}

func TestFastPathAgreesWithThePlainOne(t *testing.T) {
	members := rapid.SliceOfN(rapid.SampledFrom([]string{
		`"readOnly":true`, `"readOnly" : true`, `"readOnly":"TRUE"`, `"readOnly":false`, `"readOnly":null`,
		`"readOnly":"False"`, `"readOnly":""`, `"readOnly":0`, `"readOnly":["false"]`, `"read\u004fnly":false`,
		`"eventName":"AssumeRole"`, `"eventName":"Assume\u0052ole"`, `"eventSource":"aws:s3"`, `"eventTime":"soon"`, `"eventTime":1796116443`,
		`"requestParameters":{"readOnly":true,"eventName":"DescribeVpcs"}`, `"userAgent":"\"readOnly\":true}\\"`, `"x":tru`, `"x":` + nested(200),
		`"x":"` + strings.Repeat("x", 50_000) + `"`, `"x":{"eventVersion":"1"}`, `"x":[{"eventVersion":"1"},{"eventVersion":"1"}]`, `"x":"\q"`, "\"x\":\"\t\"",
		`"userIdentity":"{type="`, `"userIdentity":["x"]`, `"responseElements":"{\"cut"`, `"resources":"[{"`, `"eventCategory":"Insight"`, `"eventName":null`,
	}), 0, 4)
	rapid.Check(t, func(t *rapid.T) {
		var records []string
		for i, extra := range rapid.SliceOfN(members, 1, 12).Draw(t, "records") {
			records = append(records, call(strconv.Itoa(i), extra...))
		}
		checkFastPath(t, trailFile(records...))
		checkFastPath(t, strings.Join(records, "\n"))
	})
}

func FuzzReader(f *testing.F) {
	for _, input := range containers(f) {
		f.Add(input)
	}
	f.Add(csvHeader + csvRow)
	f.Add(call("a", `"readOnly":true,"errorMessage":"token=x","requestParameters":{"s":"{\"password\":1}","env":[{"name":"A","value":"b"}]}`))
	f.Fuzz(func(t *testing.T, input string) {
		for _, record := range checkFastPath(t, input) {
			checkRoundTrip(t, record.Trim())
			if got, want := cloudtrail.Merge(record, record).Hash(), record.Hash(); got != want {
				t.Errorf("merging a record with itself changed its hash from %s to %s", want, got)
			}
		}
	})
}

// BenchmarkReader reads a compressed trail in which nine records in ten are reads. Compare each with gunzip.
func BenchmarkReader(b *testing.B) {
	records := make([]string, 5000)
	for i := range records {
		records[i] = call(fmt.Sprintf("%032x", i*2654435761), fmt.Sprintf(`"readOnly":%t`, i%10 != 0),
			`"userAgent":"APN/1.0 HashiCorp/1.0 Terraform/1.11.4 (+https://www.terraform.io) terraform-provider-aws/6.46.0"`,
			fmt.Sprintf(`"requestParameters":{"resourcesSet":{"items":[{"resourceId":"sg-%017x"}]},"filterSet":{}}`, i*40503))
	}
	text := trailFile(records...)
	input := gzipped(b, text)
	b.Run("gunzip", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			r, err := gzip.NewReader(strings.NewReader(input))
			if err == nil {
				_, err = r.WriteTo(io.Discard)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
	run := func(skip cloudtrail.Skip, want int) func(*testing.B) {
		return func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if got, problems := readAll(&cloudtrail.Reader{Skip: skip}, input); len(got) != want {
					b.Fatal(len(got), problems)
				}
			}
		}
	}
	b.Run("skip reads", run(func(_, _ string, readOnly bool) bool { return readOnly }, len(records)/10))
	b.Run("parse all", run(nil, len(records)))
}
