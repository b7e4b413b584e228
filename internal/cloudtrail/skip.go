package cloudtrail

// Skip chooses records that are only to be counted, which takes a tenth of the time of parsing them.
// It is asked about each that says whether it is read-only.
type Skip func(source, name string, readOnly bool) bool

// Skipped counts the records that a Skip chose, by whether they say that they are read-only.
type Skipped struct{ Reads, Writes int }

// Total counts both kinds.
func (s Skipped) Total() int { return s.Reads + s.Writes }

// Add adds another count to this one.
func (s *Skipped) Add(other Skipped) {
	s.Reads += other.Reads
	s.Writes += other.Writes
}

// skips counts a record if Skip chooses it.
func (r *Reader) skips(source, name string, readOnly bool) bool {
	switch {
	case r.Skip == nil || !r.Skip(source, name, readOnly):
		return false
	case readOnly:
		r.Skipped.Reads++
	default:
		r.Skipped.Writes++
	}
	return true
}
