package account

import (
	"maps"
	"slices"
	"time"
)

// Reading is what the provider would find of a state's resources. The oracle expects nothing more of findings
// for a reading's sake, so a test may deliver any of them, or none.
type Reading struct {
	Time time.Time
	// Against is the time of the state's latest version.
	Against   time.Time
	State     string
	Instances []Read
}

// Read is one instance in a Reading.
type Read struct {
	Address, Type string
	// Stored, Live and Planned are its attributes as JSON. The last two are empty if it is gone.
	Stored, Live, Planned string
	// Arguments are the names that code can set, and Sets those that this code does.
	Arguments, Sets []string
}

// inspect reads the resources that are one instance each, and that the code and the state have at the same address.
func (a *Account) inspect(at time.Time) {
	for _, state := range a.states() {
		reading := Reading{Time: at, Against: a.written[state], State: state}
		for _, h := range a.in(state) {
			if h.kind != role && h.state != nil && h.code != nil && h.label == h.stateLabel {
				reading.Instances = append(reading.Instances, h.asRead())
			}
		}
		a.Readings = append(a.Readings, reading)
	}
}

func (h *History) asRead() Read {
	stored := h.instances(h.label, h.state, nil, nil)[0]
	expressions := moduleOf([]*History{h}).resources[0]["expressions"].(object)
	read := Read{
		Address: stored.address(), Type: stored.resourceType, Stored: string(encode(stored.attributes)),
		Arguments: slices.Sorted(maps.Keys(stored.attributes)), Sets: slices.Sorted(maps.Keys(expressions)),
	}
	if h.exists() {
		read.Live = string(encode(h.instances(h.label, h.live, nil, nil)[0].attributes))
		read.Planned = string(encode(h.target()[0].attributes))
	}
	return read
}
