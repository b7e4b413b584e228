package inventory

import "strings"

// Blind says what the source cannot see, and so what no figure drawn from it covers.
// An inventory drawn from several sources names them all, joined by "+".
func (s Source) Blind() string {
	var gaps []string
	for name := range strings.SplitSeq(string(s), "+") {
		switch Source(name) {
		case ResourceExplorer:
			gaps = append(gaps, "Resource Explorer does not see unsupported resource types, regions with no index, or what its view filters out.")
		case Config:
			gaps = append(gaps, "AWS Config does not see resource types, regions or accounts that it is not recording.")
		case Tagging:
			gaps = append(gaps, "The tagging API does not see resources that were never tagged, or regions that were not asked, and may list deleted ones.")
		}
	}
	return strings.Join(gaps, " ")
}
