package estate_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftledger/driftledger/internal/adapter/aws/estate"
)

// exchange is a reply, and the words that its request's path, headers or body must hold.
type exchange struct {
	want   string
	status int
	reply  string
}

// inProcess answers in the caller's goroutine, so that a fake clock can run the waits between retries.
type inProcess http.HandlerFunc

func (handle inProcess) Do(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	handle(w, r)
	return w.Result(), nil
}

func serve(t *testing.T, script []exchange) aws.Config {
	t.Helper()
	left := make(chan exchange, len(script))
	for _, e := range script {
		left <- e
	}
	close(left)
	server := inProcess(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		e, ok := <-left
		if err != nil || !ok {
			t.Errorf("unexpected request %s (%v)", body, err)
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		request := fmt.Sprint(r.URL.Path, r.Header, string(body))
		for _, word := range strings.Fields(e.want) {
			if !strings.Contains(request, word) {
				t.Errorf("no %s in %s", word, request)
			}
		}
		w.WriteHeader(e.status)
		if _, err := io.WriteString(w, e.reply); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() {
		if len(left) > 0 {
			t.Errorf("%d requests were not made", len(left))
		}
	})
	return aws.Config{Region: "us-east-1", BaseEndpoint: new("http://127.0.0.1:9"), HTTPClient: server,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}, nil
		})}
}

func TestList(t *testing.T) {
	const (
		view = "arn:aws:resource-explorer-2:eu-west-2:111111111111:view/all/1"
		both = "arn:aws:s3:::a=x arn:aws:s3:::b= "
	)
	home := exchange{"/ListIndexes AGGREGATOR", 200, `{"Indexes":[{"Region":"eu-west-1","Type":"AGGREGATOR"}]}`}
	none := exchange{"/ListIndexes", 200, `{"Indexes":[]}`}
	empty := exchange{"/ListResources", 200, `{"Resources":[]}`}
	queried := func(call string) []exchange {
		return []exchange{
			{call + ` "Limit":100`, 200, `{"NextToken":"p2","Results":["{\"arn\":\"arn:aws:s3:::a\",\"tags\":[{\"key\":\"team\",\"value\":\"x\"}]}"]}`},
			{`"NextToken":"p2"`, 200, `{"Results":["{\"arn\":\"arn:aws:s3:::b\"}"]}`},
		}
	}
	for name, c := range map[string]struct {
		spec   string
		script []exchange
		want   string
	}{
		"explorer pages at the aggregator": {"resource-explorer", []exchange{home,
			{`/eu-west-1/ "MaxResults":999`, 200, `{"NextToken":"p2","Resources":[{"Arn":"arn:aws:s3:::a","Properties":[{"Name":"tags","Data":[{"Key":"team","Value":"x"}]}]}]}`},
			{`"NextToken":"p2"`, 200, `{"Resources":[{"Arn":"arn:aws:s3:::b"}]}`}}, both + "partial=."},
		"no aggregator index": {"resource-explorer", []exchange{none, empty}, "partial=it holds only us-east-1, as there is no aggregator"},
		"indexes denied":      {"resource-explorer", []exchange{{"", 403, `{}`}, empty}, "allow resource-explorer-2:ListIndexes"},
		"a view elsewhere":    {"resource-explorer:" + view, []exchange{home, {"/eu-west-2/ " + view, 200, `{}`}}, "name a view in eu-west-1"},
		"no default view":     {"resource-explorer", []exchange{none, {"", 401, `{"__type":"UnauthorizedException"}`}}, "allow resource-explorer-2:Search on it, set a default"},
		"config":              {"config", queried(".SelectResourceConfig"), both},
		"a throttled page":    {"config", slices.Insert(queried(""), 1, slices.Repeat([]exchange{{"p2", 400, `{"__type":"ThrottlingException"}`}}, 5)...), both},
		"aggregator":          {"config:org", queried(`.SelectAggregateResourceConfig "org"`), both},
		"no such aggregator":  {"config:org", []exchange{{"", 400, `{"__type":"NoSuchConfigurationAggregatorException"}`}}, "describe-configuration-aggregators"},
		"tagging": {"tagging:eu-west-1, us-west-2", []exchange{
			{"/eu-west-1/", 200, `{"PaginationToken":"p2","ResourceTagMappingList":[{"ResourceARN":"arn:aws:s3:::a","Tags":[{"Key":"team","Value":"x"}]}]}`},
			{`"PaginationToken":"p2"`, 200, `{"PaginationToken":""}`},
			{"/us-west-2/", 200, `{"ResourceTagMappingList":[{"ResourceARN":"arn:aws:s3:::a"},{"ResourceARN":"arn:aws:s3:::b"}]}`}}, both},
		"pages in a loop": {"tagging", []exchange{{"", 200, `{"PaginationToken":"p"}`}, {"", 200, `{"PaginationToken":"p"}`}}, "points back"},
		"unknown source":  {"explorer", nil, "use resource-explorer"},
		"bad region":      {"tagging:europe", nil, "not a region"},
		"bad view":        {"resource-explorer:all", nil, "list-views"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				inv, err := estate.List(t.Context(), serve(t, c.script), c.spec)
				got := fmt.Sprint(err)
				if err == nil {
					got = ""
					for r := range inv.All() {
						got += r.ARN + "=" + r.Tags["team"] + " "
					}
					got += "partial=" + inv.Partial + "."
				}
				if !strings.Contains(got, c.want) {
					t.Errorf("got %q, want %q", got, c.want)
				}
			})
		})
	}
}

func TestALongThrottledListingKeepsRetrying(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var script []exchange
		for page := range 50 {
			script = append(script, slices.Repeat([]exchange{{"", 400, `{"__type":"ThrottlingException"}`}}, 5)...)
			script = append(script, exchange{"", 200, fmt.Sprintf(`{"NextToken":"p%d"}`, page)})
		}
		if _, err := estate.List(t.Context(), serve(t, append(script, exchange{"", 200, `{}`})), "config"); err != nil {
			t.Error(err)
		}
	})
}
