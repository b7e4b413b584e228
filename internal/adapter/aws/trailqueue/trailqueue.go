// Package trailqueue is the message that asks the ingest function to read a trail file.
package trailqueue

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
)

// Mode says why a file is read.
type Mode string

// The modes.
const (
	Sweep    Mode = "sweep"    // what is new was dropped by EventBridge, and alerts
	Backfill Mode = "backfill" // what is new is history, and its alerts are held
)

// Message names one trail file.
type Message struct {
	File string `json:"file"` // s3://bucket/key
	Mode Mode   `json:"mode"`
	Run  string `json:"run,omitempty"` // for the log
}

type envelope struct {
	Message Message `json:"driftledger"`
}

// Body is the message as it is queued.
func (m Message) Body() (string, error) {
	body, err := json.Marshal(envelope{m})
	return string(body), err
}

// Parse reads a message's body.
func Parse(body string) (Message, error) {
	var e envelope
	if err := json.Unmarshal([]byte(body), &e); err != nil {
		return Message{}, fmt.Errorf("not a trail file's message: %w", err)
	}
	if m := e.Message; m.File == "" || m.Mode != Sweep && m.Mode != Backfill {
		return Message{}, errors.New("not a trail file's message: it needs a file, and sweep or backfill as its mode")
	}
	return e.Message, nil
}
