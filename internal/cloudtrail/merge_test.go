package cloudtrail_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/driftledger/driftledger/internal/cloudtrail"
)

const (
	callersCopy = `"recipientAccountId":"111111111111","userIdentity":{"type":"AssumedRole","accountId":"111111111111",` +
		`"arn":"arn:aws:sts::111111111111:assumed-role/ci/run","sessionContext":{"sessionIssuer":{"arn":"arn:aws:iam::111111111111:role/ci"}}}`
	ownersCopy = `"recipientAccountId":"222222222222","userIdentity":{"type":"AWSAccount","accountId":"111111111111"}`
)

func TestMergeAcrossAccounts(t *testing.T) {
	caller, owner := parse(t, call("a", `"sharedEventID":"s"`, callersCopy)), parse(t, call("b", `"sharedEventID":"s"`, ownersCopy))
	want := *owner
	want.Identity = caller.Identity
	if diff := cmp.Diff(&want, cloudtrail.Merge(caller, owner)); diff != "" {
		t.Error(diff)
	}
}

func TestMergeTakesAnAddendumsFields(t *testing.T) {
	want := parse(t, call("b", `"requestParameters":{"a":1},"responseElements":{"b":2}`))
	original := parse(t, call("b", `"requestParameters":{"a":1}`))
	addendum := parse(t, call("a", `"responseElements":{"b":2},"addendum":{"reason":"UPDATED_DATA","originalEventID":"b"}`))
	if diff := cmp.Diff(want, cloudtrail.Merge(addendum, original)); diff != "" {
		t.Error(diff)
	}
}

func TestMergeLaws(t *testing.T) {
	copies := rapid.Custom(func(t *rapid.T) *cloudtrail.Record {
		members := rapid.SliceOfN(rapid.SampledFrom([]string{
			callersCopy, ownersCopy, `"eventID":"b"`, `"readOnly":true`, `"readOnly":false`, `"userAgent":"x"`, `"userAgent":"y"`,
			`"eventTime":"2026-12-01T09:14:04Z"`, `"requestParameters":{"a":1}`, `"responseElements":{"a":2}`, `"resources":[{"ARN":"x"}]`,
			`"requestParameters":{"a":"` + strings.Repeat("x", 33_000) + `"}`, `"addendum":{"reason":"UPDATED_DATA","originalEventID":"a"}`,
		}), 0, 5).Draw(t, "members")
		record := parse(t, call("a", append(members, `"sharedEventID":"s"`)...))
		if rapid.Bool().Draw(t, "stored") {
			return record.Trim()
		}
		return record
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b, c, merge := copies.Draw(t, "a"), copies.Draw(t, "b"), copies.Draw(t, "c"), cloudtrail.Merge
		for law, sides := range map[string][2]*cloudtrail.Record{
			"commutative":         {merge(a, b), merge(b, a)},
			"associative":         {merge(merge(a, b), c), merge(a, merge(b, c))},
			"idempotent":          {merge(a, a), a},
			"uncut wins":          {merge(a.Trim(), a), a},
			"either stored first": {merge(a.Trim(), b).Trim(), merge(b.Trim(), a).Trim()},
		} {
			if marshal(t, sides[0]) != marshal(t, sides[1]) {
				t.Fatalf("%s:\n%s", law, cmp.Diff(sides[0], sides[1]))
			}
		}
	})
}

func TestARealRecordRepairsPartsThatWereStoredAsStrings(t *testing.T) {
	whole := parse(t, call("a", `"requestParameters":{"groupId":"sg-1"}`))
	stored := *whole
	stored.Request, stored.Response = []byte(`"{\"groupId\": \"sg-1\"}"`), []byte(`"null"`)
	for _, got := range []*cloudtrail.Record{cloudtrail.Merge(&stored, whole), cloudtrail.Merge(whole, &stored)} {
		if marshal(t, got) != marshal(t, whole) {
			t.Errorf("got %s", marshal(t, got))
		}
	}
}

func TestARealRecordRepairsNamesInLowerCase(t *testing.T) {
	whole := parse(t, call("a", `"requestParameters":{"groupId":"sg-1"}`))
	lower := parse(t, call("a", `"requestParameters":{"groupid":"sg-1"}`))
	for _, got := range []*cloudtrail.Record{cloudtrail.Merge(lower, whole), cloudtrail.Merge(whole, lower)} {
		if marshal(t, got) != marshal(t, whole) {
			t.Errorf("got %s", marshal(t, got))
		}
	}
}
