package cloudtrail_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/cloudtrail"
)

func TestTrimKeepsValidJSONAndTheResourcesName(t *testing.T) {
	var members []string
	for i := range 5000 {
		members = append(members, fmt.Sprintf(`"member%d":"x"`, i))
	}
	long := `"` + strings.Repeat(`é\n\u0001`, 20_000) + `"`
	for name, bulk := range map[string]string{
		"string":  `{"Statement":` + long + `}`, // only a policy keeps so long a value
		"number":  `{"Statement":` + strings.Repeat("1", 40_000) + `}`,
		"list":    "[" + strings.Repeat(`"i-0123456789",`, 5000) + "1]",
		"members": "{" + strings.Join(members, ",") + "}",
		"name":    "{" + long + ":1}",
		"deep":    strings.Repeat(`[{"a":`, 90) + `{"Statement":` + long + `}` + strings.Repeat("}]", 90),
	} {
		t.Run(name, func(t *testing.T) {
			record := parse(t, call("a", `"requestParameters":{"one":`+bulk+`,"two":`+bulk+`,"bucketName":"b"},"responseElements":{"a":1}`))
			got := record.Trim()
			if len(got.Request) > cloudtrail.MaxStored || gjson.GetBytes(got.Request, "bucketName").Str != "b" || !gjson.GetBytes(got.Request, "two").Exists() {
				t.Errorf("got %d bytes: %.200s", len(got.Request), got.Request)
			}
			if !got.Cut || record.Cut || got.CutFrom != (cloudtrail.Sizes{Request: len(record.Request)}) {
				t.Errorf("cut is %t, from %+v", got.Cut, got.CutFrom)
			}
			checkRoundTrip(t, got)
		})
	}
	if parse(t, call("a", `"requestParameters":{"a":1}`)).Trim().Cut {
		t.Error("a small record is marked as cut")
	}
}
