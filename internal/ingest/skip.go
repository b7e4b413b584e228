package ingest

import (
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/judge"
)

// SkipReads is a cloudtrail.Skip for the records that are reads whatever else they hold, and issue no session.
func SkipReads(source, name string, readOnly bool) bool {
	return readOnly && !origin.Issues(source, name) && effect.PlainRead(catalog.Lookup(source, name))
}

// SkipUnstored is SkipReads that also skips the writes that are operations whatever else they hold.
func SkipUnstored(cfg *config.Config) cloudtrail.Skip {
	judge := judge.Judge{Config: cfg}
	return func(source, name string, readOnly bool) bool {
		if readOnly {
			return SkipReads(source, name, readOnly)
		}
		return !origin.Issues(source, name) && judge.PlainOperation(catalog.Lookup(source, name))
	}
}

// TallyOf gives what taking in the skipped records would have.
func TallyOf(skipped cloudtrail.Skipped) Tally {
	return Tally{Effects: map[effect.Effect]int{effect.Read: skipped.Reads, effect.Operation: skipped.Writes}}
}
