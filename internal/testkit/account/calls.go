package account

import (
	"crypto/sha256"
	"fmt"
)

type caller string

const (
	pipeline   caller = "pipeline"
	person     caller = "person"
	unrecorded caller = "person, with no record,"
)

// request is a call to AWS and its answer.
type request struct {
	name           string
	body, response object
	// echoes are the settings that it shows without changing them.
	echoes []setting
}

// write gives one setting a value.
func (h *History) write(by caller, s setting, value string) {
	r := h.kind.api.write(h, s, value)
	recorded := h.emit(by, r, "", s.name)
	h.story[len(h.story)-1] += fmt.Sprintf(": %s %q -> %q", s.name, h.live[s.name], value)
	altered := h.live[s.name] != value
	h.live[s.name] = value
	h.wrote(s, recorded)
	if recorded {
		h.glimpse(r.echoes...)
	}
	if recorded && altered && by == person && !h.ignores(s) {
		h.shown[s.name] = h.now
	}
	h.settle()
}

func (h *History) fail(by caller, code string, r request) {
	r.response = nil
	h.emit(by, r, code)
}

// emit makes a call's record, and reports whether that will be read.
func (h *History) emit(by caller, r request, failure string, touches ...string) bool {
	h.calls++
	// An id says nothing of the order of two calls in one second.
	sum := sha256.Sum256(fmt.Append(nil, h.Seed, h.calls))
	id := fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	h.note("%s calls %s [%.4s]%s", by, r.name, id, prefixed(", which fails with ", failure))
	if by == unrecorded || h.now.Before(h.account.start.Records) {
		return false
	}
	call := &Call{
		ID: id, Region: Region, Service: h.kind.service, Name: r.name, Request: string(encode(r.body)),
		Error: failure, ByPipeline: by == pipeline, history: h,
	}
	if r.response != nil {
		call.Response = string(encode(r.response))
	}
	if call.Service == "iam" {
		call.Region = "us-east-1"
	}
	h.touched[id] = touches
	h.account.Facts = append(h.account.Facts, Fact{Time: h.now, Call: call})
	return true
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}
