package cloudtrail

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/base/fastjson"
)

// hashed is the part of a record that its hash covers.
type hashed struct {
	ID       string         `json:"eventID"`
	Name     string         `json:"eventName"`
	Source   string         `json:"eventSource"`
	Time     time.Time      `json:"eventTime"`
	Request  jsontext.Value `json:"requestParameters,omitzero"`
	Response jsontext.Value `json:"responseElements,omitzero"`
	Identity Identity       `json:"userIdentity"`
}

// Hash is the hex SHA-256 of the canonical JSON (RFC 8785) of the record's id, time, identity, source, name,
// request and response, so it is the same whichever route the record took. Call it before Trim.
//
// It panics on a record that was built by hand around invalid JSON. Parse returns none such.
func (r *Record) Hash() string {
	canonical, err := fastjson.Canonical(hashed{r.ID, r.Name, r.Source, r.Time.UTC(), r.Request, r.Response, r.Identity})
	if err != nil {
		panic("cloudtrail: hash record " + r.ID + ": it holds invalid JSON") // the library's error could quote it
	}
	sum := sha256.Sum256(canonical)
	return hex.EncodeToString(sum[:])
}
