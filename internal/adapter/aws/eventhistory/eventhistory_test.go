package eventhistory_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/adapter/aws/eventhistory"
)

type request struct {
	LookupAttributes   []struct{ AttributeKey, AttributeValue string }
	StartTime, EndTime float64
	MaxResults         int
	NextToken          string
}

// service answers LookupEvents in the test's own goroutines, so that a fake clock can run the waits.
type service struct {
	reply func(host string, in request) (status int, body string)

	mu    sync.Mutex
	asked []string
	times []time.Time
}

func (s *service) Do(r *http.Request) (*http.Response, error) {
	var in request
	if err := json.UnmarshalRead(r.Body, &in); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	clock := func(seconds float64) string { return time.Unix(int64(seconds), 0).UTC().Format("02T15:04:05") }
	s.asked = append(s.asked, fmt.Sprintf("%v %s %s %d %q", in.LookupAttributes, clock(in.StartTime), clock(in.EndTime), in.MaxResults, in.NextToken))
	s.times = append(s.times, time.Now())
	status, body := s.reply(r.URL.Host, in)
	w := httptest.NewRecorder()
	w.WriteHeader(status)
	_, err := w.WriteString(body)
	return w.Result(), err
}

func (s *service) read(t *testing.T, regions ...string) (ids, problems []string) {
	from := time.Date(2026, 12, 2, 0, 0, 0, 0, time.UTC)
	query := eventhistory.Query{AWS: aws.Config{HTTPClient: s}, Regions: regions, From: from, To: from.AddDate(0, 0, 1)}
	for chunk := range query.Read(t.Context()) {
		for _, r := range chunk.Records {
			ids = append(ids, r.ID)
		}
		for _, err := range chunk.Problems {
			problems = append(problems, err.Error())
		}
	}
	return ids, problems
}

func page(id, token string) string {
	record := fmt.Sprintf(`{"eventID":%q,"eventTime":"2026-12-02T09:00:00Z","eventSource":"s3.amazonaws.com","eventName":"CreateBucket"}`, id)
	return fmt.Sprintf(`{"Events":[{"EventId":%q,"EventTime":1796202000,"CloudTrailEvent":%q}],"NextToken":%q}`, id, record, token)
}

const throttle = `{"__type":"ThrottlingException","message":"Rate exceeded"}`

func TestReadPagesWithinTheRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		throttles := 2
		s := &service{reply: func(_ string, in request) (int, string) {
			switch {
			case in.LookupAttributes[0].AttributeKey != "ReadOnly":
				return http.StatusOK, `{"Events":[]}`
			case in.NextToken == "":
				return http.StatusOK, page("first", "more")
			case throttles > 0:
				throttles--
				return http.StatusBadRequest, throttle
			}
			return http.StatusOK, page("second", "")
		}}
		ids, problems := s.read(t, "eu-west-1")
		if !cmp.Equal(ids, []string{"first", "second"}) || problems != nil {
			t.Errorf("read %v with problems %v", ids, problems)
		}
		next := `[{ReadOnly false}] 02T00:00:00 02T23:59:59 50 "more"`
		if diff := cmp.Diff([]string{
			`[{EventName AssumeRole}] 01T12:00:00 02T23:59:59 50 ""`,
			`[{EventName AssumeRoleWithSAML}] 01T12:00:00 02T23:59:59 50 ""`,
			`[{EventName AssumeRoleWithWebIdentity}] 01T12:00:00 02T23:59:59 50 ""`,
			`[{ReadOnly false}] 02T00:00:00 02T23:59:59 50 ""`,
			next, next, next,
		}, s.asked); diff != "" {
			t.Error(diff)
		}
		for i := 1; i < len(s.times); i++ {
			if gap := s.times[i].Sub(s.times[i-1]); gap < time.Second/2 {
				t.Errorf("request %d came %v after the last", i, gap)
			}
		}
	})
}

func TestAFailedRegionLeavesTheOthers(t *testing.T) {
	for refusal, fix := range map[string]string{
		`{"__type":"AccessDeniedException"}`: "needs cloudtrail:LookupEvents",
		throttle:                             "scan again later",
	} {
		synctest.Test(t, func(t *testing.T) {
			s := &service{reply: func(host string, _ request) (int, string) {
				if strings.Contains(host, "eu-west-1") {
					return http.StatusBadRequest, refusal
				}
				return http.StatusOK, page("a", "")
			}}
			ids, problems := s.read(t, "eu-west-1", "us-east-1")
			if len(ids) != 4 || len(problems) != 1 || !strings.Contains(problems[0], "eu-west-1") || !strings.Contains(problems[0], fix) {
				t.Errorf("read %v with problems %v", ids, problems)
			}
		})
	}
}

func TestARepeatedTokenIsAProblem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &service{reply: func(string, request) (int, string) { return http.StatusOK, page("a", "same") }}
		ids, problems := s.read(t, "eu-west-1")
		if len(ids) != 2 || len(problems) != 1 || !strings.Contains(problems[0], "events may be missing") {
			t.Errorf("read %v with problems %v", ids, problems)
		}
	})
}
