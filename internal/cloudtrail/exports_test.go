package cloudtrail_test

import (
	"encoding/csv"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// One record, and its parts as JSON and as Athena prints them. The session's name tries to pass for a member.
const (
	identityJSON = `{"type":"AssumedRole","principalId":"AROA1:x,arn=y","accountId":"011111111111",` +
		`"sessionContext":{"attributes":{"mfaAuthenticated":"true"},"sessionIssuer":{"arn":"arn:aws:iam::011111111111:role/dba"}}}`
	identityPrinted = `{type=AssumedRole, principalid=AROA1:x,arn=y, accountid=011111111111, username=null, ` +
		`sessioncontext={attributes={mfaauthenticated=true}, sessionissuer={arn=arn:aws:iam::011111111111:role/dba}, ` +
		`webidfederationdata={federatedprovider=null, attributes=null}}}`
	resourcesJSON    = `[{"ARN":"arn:aws:s3:::b/a, {b}.txt","accountId":"011111111111"},{"type":"AWS::RDS::DBInstance"}]`
	resourcesPrinted = `[{arn=arn:aws:s3:::b/a, {b}.txt, accountid=011111111111, type=null}, {arn=null, type=AWS::RDS::DBInstance}]`
	requestJSON      = `{"dBInstanceIdentifier":"orders","masterUserPassword":"hunter2-hunter2"}`
)

func modifyDB(identity, request, response, resources string) string {
	return `{"eventID":"a","eventTime":"2026-12-01T09:14:03Z","eventSource":"rds.amazonaws.com","eventName":"ModifyDBInstance",` +
		`"awsRegion":"eu-west-1","recipientAccountId":"011111111111","readOnly":false,"userIdentity":` + identity +
		`,"requestParameters":` + request + `,"responseElements":` + response + `,"resources":` + resources + `}`
}

func table(t *testing.T, rows ...[]string) string {
	t.Helper()
	var text strings.Builder
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func athenaTable(t *testing.T, identity, request string) string {
	t.Helper()
	return table(t,
		strings.Fields("useridentity eventtime eventsource eventname awsregion useragent errorcode "+
			"requestparameters responseelements eventid resources readonly recipientaccountid"),
		[]string{
			identity, "2026-12-01T09:14:03Z", "rds.amazonaws.com", "ModifyDBInstance", "eu-west-1", "", "",
			request, "null", "a", resourcesPrinted, "false", "11111111111",
		})
}

func TestEveryExportGivesTheSameRedactedRecord(t *testing.T) {
	q := strconv.Quote
	whole := modifyDB(identityJSON, requestJSON, "null", resourcesJSON)
	want := []*cloudtrail.Record{parse(t, whole)}
	if strings.Contains(marshal(t, want), "hunter2") {
		t.Fatal("the password was kept")
	}
	lowerCase := strings.NewReplacer(
		"eventID", "eventid", "eventTime", "eventtime", "eventSource", "eventsource", "eventName", "eventname",
		"readOnly", "readonly", "userIdentity", "useridentity", "requestParameters", "requestparameters",
		"accountId", "accountid", "sessionContext", "sessioncontext", "sessionIssuer", "sessionissuer")
	asStrings := modifyDB(q(identityJSON), q(requestJSON), `"null"`, q(resourcesJSON))
	for name, input := range map[string]string{
		"parts as strings":   asStrings,
		"quoted twice":       modifyDB(identityJSON, q(q(requestJSON)), `""`, resourcesJSON),
		"lower case":         lowerCase.Replace(asStrings),
		"printed structs":    modifyDB(q(identityPrinted), q(requestJSON), "null", q(resourcesPrinted)),
		"export to S3":       gzipped(t, "2026-12-01T09:16:00.000Z "+whole+"\n"),
		"tail":               "2026-12-01T09:16:00.123000+00:00 011111111111_CloudTrail_eu-west-1 " + whole,
		"tail, short":        "2026-12-01T09:16:00 " + whole + "\r\n",
		"tail, json":         "2026-12-01T09:16:00+00:00 stream \n" + indented(t, whole),
		"tail, in colour":    "\x1b[32m2026-12-01T09:16:00+00:00\x1b[0m \x1b[36mstream\x1b[0m " + whole,
		"Logs CSV":           table(t, []string{"timestamp", "message"}, []string{"1796116560000", whole}),
		"Logs Insights CSV":  table(t, []string{"@timestamp", "eventName", "@message"}, []string{"2026-12-01 09:16:00.000", "x", whole}),
		"Logs Insights JSON": `[{"eventSource":"rds.amazonaws.com","eventName":"x","@message":` + whole + `}]`,
		"Logs Insights CLI":  `{"results":[[{"field":"@message","value":` + q(whole) + `},{"field":"@ptr","value":"p"}]],"status":"Complete"}`,
		"Athena CSV":         athenaTable(t, identityPrinted, requestJSON),
		"Athena CSV, cast":   athenaTable(t, lowerCase.Replace(identityJSON), requestJSON),
		"Lake CSV":           table(t, []string{"eventID", "requestParameters", "eventJson"}, []string{"a", "{a=b}", whole}),
		"Lake CLI":           `{"QueryStatus":"FINISHED","QueryResultRows":[[{"eventJson":` + q(whole) + `}]]}`,
	} {
		got, problems := readAll(new(cloudtrail.Reader), input)
		if diff := cmp.Diff(want, got); diff != "" || problems != nil {
			t.Errorf("%s: %q\n%s", name, problems, diff)
		}
		checkFastPath(t, input)
	}
}

func TestAnExportThatLostPartOfTheRecordGetsAQuery(t *testing.T) {
	for input, cause := range map[string]string{
		"eventtime,eventsource,eventname\n":                   `line 1: the CSV has no "userIdentity" column`,
		"@timestamp,eventName\n":                              `line 1: the CSV has no "eventTime" column`,
		athenaTable(t, identityPrinted, "{password=hunter2}"): "line 2: requestParameters is text that is cut short or is not JSON",
		athenaTable(t, identityPrinted[:60], requestJSON):     "line 2: userIdentity is text that is cut short",
		athenaTable(t, "{username=x, arn=a, arn=b}", "{}"):    "is ambiguous",
		athenaTable(t, `["AssumedRole","AROA1"]`, "{}"):       "values without their names",
		call("a", `"readOnly":true,"responseElements":"{"`):   "responseElements is text",
		call("a", `"requestParameters.groupId":"sg-1"`):       "only single values of its requestParameters",
		`{"results":[[{"field":"eventName","value":"x"}]]}`:   "one field of a query's result",
	} {
		got, problems := readCSV(input)
		if got != nil || !strings.Contains(problems, cause) || !strings.Contains(problems, "SELECT eventJson") || strings.Contains(problems, "hunter2") {
			t.Errorf("%s\ngave %d records and %q, want %q", input, len(got), problems, cause)
		}
		checkFastPath(t, input)
	}
}

func TestALongExportLosesOnlyItsBrokenLine(t *testing.T) {
	const count = 3000
	line := "2026-12-01T09:16:00.000Z " + call("a") + "\n"
	got, problems := readAll(new(cloudtrail.Reader), line+line[:70]+"\n"+strings.Repeat(line, count))
	if len(got) != count+1 || len(problems) != 1 || !strings.HasPrefix(problems[0], "line 2,") {
		t.Errorf("got %d records and %q", len(got), problems)
	}
}

func TestTheFileBesideAnExportIsPassedOver(t *testing.T) {
	if got, problems := readAll(new(cloudtrail.Reader), "Permission Check Successful"); got != nil || problems != nil {
		t.Errorf("got %d records and %q", len(got), problems)
	}
}
