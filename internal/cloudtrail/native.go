package cloudtrail

import (
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/fastjson"
	"github.com/driftledger/driftledger/internal/base/input"
)

// recordStart is how each record begins in the files that CloudTrail writes.
const recordStart = `{"eventVersion"`

// nativeHeader is the header of a record in such a file.
type nativeHeader struct {
	Source    string `json:"eventSource"`
	Name      string `json:"eventName"`
	Time      string `json:"eventTime"`
	Region    string `json:"awsRegion"`
	Recipient string `json:"recipientAccountId"`
	ReadOnly  *bool  `json:"readOnly"`
	Type      string `json:"eventType"`
	Category  string `json:"eventCategory"`

	Identity  kindOnly `json:"userIdentity"`
	Request   kindOnly `json:"requestParameters"`
	Response  kindOnly `json:"responseElements"`
	Details   kindOnly `json:"serviceEventDetails"`
	Resources kindOnly `json:"resources"`
	Addendum  kindOnly `json:"addendum"`
}

// kindOnly is a value of which only the first byte is kept, as that tells its kind.
type kindOnly byte

func (k *kindOnly) UnmarshalJSON(value []byte) error {
	*k = kindOnly(value[0])
	return nil
}

// soundAt gives the record's time, and whether it is a call that no export has flattened.
func (h *nativeHeader) soundAt() (at time.Time, sound bool) {
	flattened := h.Identity != '{' || slices.Contains([]kindOnly{h.Request, h.Response, h.Details, h.Resources, h.Addendum}, '"')
	if flattened || !isCall(h.Source, h.Name) || describesCalls(h.Type) || describesCalls(h.Category) || len(h.Time) > maxField {
		return at, false
	}
	at, err := parseTime(h.Time)
	return at, err == nil
}

// skipNative counts and passes over the next record, if it is as CloudTrail wrote it and the reader's Skip chooses it.
// That is so of nine records in ten, and where fastjson is quicker, this beats reading a header a member at a time.
//
// It takes the record to end where another begins. If that is wrong, the text up to there does not decode.
func (s *scanner) skipNative() bool {
	rest, ok := strings.CutPrefix(s.unread(), recordStart)
	if !fastjson.Quicker || !ok || s.lost || s.reader.Skip == nil {
		return false
	}
	next := strings.Index(rest, recordStart)
	if next < 0 {
		return false
	}
	record := strings.TrimRight(s.unread()[:len(recordStart)+next], space+",")
	var h nativeHeader
	if len(record) > MaxSize || input.TooDeep(record, MaxDepth) || fastjson.Unmarshal(asBytes(record), &h) != nil {
		return false
	}
	at, sound := h.soundAt()
	if !sound || h.ReadOnly == nil || !s.reader.skips(h.Source, h.Name, *h.ReadOnly) {
		return false
	}
	s.reader.tellSkipped(h.Recipient, h.Region, at)
	s.found++
	s.pos += len(record)
	return true
}
