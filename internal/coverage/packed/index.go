package packed

import (
	"hash/maphash"
	"slices"
)

// An Index finds texts that are kept elsewhere, in eight bytes for each. A map would take about fifty.
type Index struct {
	textAt  func(place int) string
	seed    maphash.Seed
	entries []uint64 // sorted; a text's hash is the high half, and its place the low
}

const placeBits = 32

// NewIndex indexes the texts at the places from 0 up to n. It leaves out those that are empty.
func NewIndex(n int, textAt func(place int) string) *Index {
	x := &Index{textAt, maphash.MakeSeed(), make([]uint64, 0, n)}
	for place := range n {
		if text := textAt(place); text != "" {
			x.entries = append(x.entries, x.hash(text)<<placeBits|uint64(place))
		}
	}
	slices.Sort(x.entries)
	return x
}

func (x *Index) hash(text string) uint64 { return maphash.String(x.seed, text) >> placeBits }

// Find gives the places that have a text, in order.
func (x *Index) Find(text string) (places []int) {
	hash := x.hash(text)
	first, _ := slices.BinarySearch(x.entries, hash<<placeBits)
	for _, entry := range x.entries[first:] {
		if entry>>placeBits != hash {
			break
		}
		if place := int(entry & (1<<placeBits - 1)); x.textAt(place) == text {
			places = append(places, place)
		}
	}
	return places
}
