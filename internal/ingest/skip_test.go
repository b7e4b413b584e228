package ingest_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestSkippingAltersNoCount(t *testing.T) {
	calls := [][2]string{{"logs", "CreateLogStream"}, {"logs", "PutRetentionPolicy"}, {"backup", "CreateLegalHold"}, {"unheard", "Of"}}
	n := 0
	for call := range catalog.All() {
		if n++; n%97 == 0 {
			calls = append(calls, [2]string{call.Service, call.Name})
		}
	}
	var trail strings.Builder
	for _, call := range calls {
		for _, more := range []string{``, `,"readOnly":true`, `,"readOnly":false`, `,"readOnly":false,"errorCode":"AccessDenied"`} {
			fmt.Fprintf(&trail, `{"eventID":"%d","eventTime":"2026-12-01T09:00:00Z","eventSource":"%s.amazonaws.com","eventName":%q%s}`,
				trail.Len(), call[0], call[1], more)
		}
	}

	for _, rules := range []string{"", `
reclassify:
  - {calls: ["logs:PutRetentionPolicy"], effect: operation}
  - {calls: ["logs:CreateLogStream"], effect: change}
`} {
		scan := func(skipping bool) (ingest.Tally, cloudtrail.Skipped) {
			s, reader := story.New(t, inMemory(t)), new(cloudtrail.Reader)
			if s.Configure(story.Configuration + rules); skipping {
				reader.Skip = ingest.SkipUnstored(s.Config)
			}
			var records []*cloudtrail.Record
			for r, err := range reader.Records(strings.NewReader(trail.String())) {
				if err != nil {
					t.Fatal(err)
				}
				records = append(records, r)
			}
			tally := s.Play(records...)
			tally.Add(ingest.TallyOf(reader.Skipped))
			return tally, reader.Skipped
		}
		want, _ := scan(false)
		got, skipped := scan(true)
		if !maps.Equal(got.Effects, want.Effects) || got.New != want.New || skipped.Reads == 0 || skipped.Writes == 0 {
			t.Errorf("skipping %+v gave %v and stored %d, want %v and %d", skipped, got.Effects, got.New, want.Effects, want.New)
		}
	}
}

func TestARecordThatIssuesASessionIsNeverSkipped(t *testing.T) {
	skip := ingest.SkipUnstored(story.New(t, inMemory(t)).Config)
	if skip("sts.amazonaws.com", "AssumeRole", true) || skip("sts.amazonaws.com", "AssumeRoleWithSAML", false) {
		t.Error("it was skipped")
	}
}
