package cloudtrail_test

import "testing"

// Ledgers and seals hold hashes, so they must never change. This record has every field that is hashed,
// and the numbers, escapes and order of names that RFC 8785 respells.
func TestHashStaysTheSame(t *testing.T) {
	const want = "78d373e95d438b4980fdddb250d1cd181ab7fed17af90e21b0b36aabb97bd08e"
	record := parse(t, `{"eventID":"e1","eventTime":"2026-12-01T10:14:03.5+01:00","eventSource":"ec2.amazonaws.com","eventName":"ModifyVolume",
		"userIdentity":{"type":"AssumedRole","principalId":"P:s","arn":"arn:aws:sts::111111111111:assumed-role/r/s",
		"accountId":"111111111111","accessKeyId":"ASIAEXAMPLE","userName":"u","invokedBy":"i","identityProvider":"p",
		"onBehalfOf":{"userId":"b","subject":"c"},"inScopeOf":{"issuerType":"d","credentialsIssuedTo":"e"},
		"sessionContext":{"sessionIssuer":{"type":"Role","arn":"f","accountId":"111111111111","userName":"r"},
		"attributes":{"creationDate":"g","mfaAuthenticated":"true"},"sourceIdentity":"h",
		"webIdFederationData":{"b":1,"a":2},"ec2RoleDelivery":"2.0","assumedRoot":"true"}},
		"requestParameters":{"\uffff":[1.0,1E2,-0,1e21,1e999,9007199254740993],"\ud83d\ude00":"<\u0041\/\u2028\u0000","a":null},
		"responseElements":{}}`)
	if got := record.Hash(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRespellingASessionsTimeKeepsTheHash(t *testing.T) {
	hash := func(created string) string {
		return parse(t, `{"eventID":"e1","eventTime":"2026-12-01T09:14:03Z","eventSource":"ec2.amazonaws.com","eventName":"ModifyVolume",
			"userIdentity":{"type":"AssumedRole","sessionContext":{"attributes":{"creationDate":"`+created+`"}}}}`).Hash()
	}
	want := hash("2026-12-01T09:00:00Z")
	for _, created := range []string{"2026-12-01 09:00:00Z", "2026-12-01 09:00:00.000", "2026-12-01T09:00:00+00:00", "2026-12-01T14:30:00+0530"} {
		if hash(created) != want {
			t.Errorf("%s gives another hash", created)
		}
	}
	if hash("2026-12-01T09:00:01Z") == want {
		t.Error("another time gives the same hash")
	}
}
