package webhook

import (
	"cmp"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view"
)

// version is that of the payload, which docs/sinks.md describes. Adding a key or a type does not move it.
const version = 1

type payload struct {
	Version   int       `json:"version"`
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      *data     `json:"data,omitzero"`
}

type data struct {
	Sequence     int             `json:"sequence"`
	Title        string          `json:"title"`
	Account      account         `json:"account"`
	Finding      finding.Finding `json:"finding"`
	Links        links           `json:"links"`
	SupersededBy string          `json:"superseded_by,omitempty"`
}

type account struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type links struct {
	Resource   string `json:"resource,omitempty"`
	CloudTrail string `json:"cloudtrail,omitempty"`
}

func dataOf(e *outbox.Event, cfg *config.Config) *data {
	d := &data{Sequence: e.Sequence, Title: view.EventTitle(e, cfg), Finding: *e.Finding, SupersededBy: e.SupersededBy}
	d.Finding.Review = nil // reviews are stored apart from the finding, so an update does not know who has made one
	d.Account.ID = cmp.Or(e.Finding.Resource.Account, e.Alert.Account)
	d.Account.Name = cfg.AccountName(d.Account.ID)
	d.Links.Resource, d.Links.CloudTrail = view.EventLinks(e)
	return d
}
