package html

import (
	"slices"

	"github.com/driftledger/driftledger/internal/coverage"
)

// A grid is the map of accounts by regions.
type grid struct {
	Regions []string
	Rows    []gridRow
}

type gridRow struct {
	Account string
	Cells   []cell // by region
}

// A cell has no Place where the inventory lists nothing.
type cell struct {
	Place *coverage.Place
	Band  string
}

func gridOf(places []coverage.Place) (g grid) {
	var accounts []string
	for _, p := range places {
		accounts, g.Regions = append(accounts, p.Account), append(g.Regions, p.Region)
	}
	slices.Sort(accounts)
	slices.Sort(g.Regions)
	accounts, g.Regions = slices.Compact(accounts), slices.Compact(g.Regions)
	for _, account := range accounts {
		g.Rows = append(g.Rows, gridRow{account, make([]cell, len(g.Regions))})
	}
	for _, p := range places {
		row, _ := slices.BinarySearch(accounts, p.Account)
		column, _ := slices.BinarySearch(g.Regions, p.Region)
		g.Rows[row].Cells[column] = cell{&p, band(p.Effective)}
	}
	return g
}

func band(share *float64) string {
	switch {
	case share == nil:
		return "none"
	case *share >= 0.9:
		return "good"
	case *share >= 0.6:
		return "fair"
	}
	return "poor"
}
