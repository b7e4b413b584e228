package inspect

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// heldElsewhere reports whether a difference that an apply leaves alone only mirrors another instance. A bucket shows
// the policy of its aws_s3_bucket_policy, for one, and its state lacks that until the next refresh.
func (s *Stack) heldElsewhere(i *instance, d plan.Difference) bool {
	switch {
	case i.Code != nil && i.Code.Mentions(setting.Attribute(d.Setting)):
		return false
	case i.code != nil && setting.Shared(d.Setting) && d.Current == setting.Absent:
		return true // the part was never this instance's: an apply may have destroyed the one that held it
	}
	mirrored := func(other *instance) bool { return other != i && other.holds(i, d.Setting) }
	return slices.ContainsFunc(slices.Concat([]string{i.ID, i.ARN, i.Identifiers["name"]}, i.Names), func(name string) bool {
		return name != "" && slices.ContainsFunc(s.referring[setting.Of(name)], mirrored)
	})
}

// holds reports whether an instance, which refers to a whole, is there to hold one of the whole's settings.
func (i *instance) holds(whole *instance, path string) bool {
	if setting.Shared(path) {
		holding, held := i.Values.Holder(i.Type, path)
		return held && (holding.Exclusive || holding.Argument == "") && i.PartOf(whole.Claim)
	}
	argument := setting.Attribute(path)
	topic, isSetting := strings.CutPrefix(i.Type, strings.Replace(whole.Type, "aws_default_", "aws_", 1)+"_")
	if isSetting && stems(topic)[0] == stems(argument)[0] {
		return true
	}
	isLink := strings.HasSuffix(i.Type, "_attachment") || strings.HasSuffix(i.Type, "_association")
	for own := range i.Values {
		namesake := argument != "tags" && slices.Contains(strings.Split(own, "."), argument) && i.PartOf(whole.Claim)
		if namesake || isLink && shareWord(setting.Attribute(own), argument) {
			return true
		}
	}
	return false
}

// stemLength is enough to tell words apart, and takes "acceleration" and "accelerate" for one.
const stemLength = 5

func stems(name string) []string {
	words := strings.Split(name, "_")
	for i, word := range words {
		words[i] = word[:min(len(word), stemLength)]
	}
	return words
}

func shareWord(a, b string) bool {
	return slices.ContainsFunc(stems(a), func(word string) bool {
		return !slices.Contains([]string{"id", "ids", "arn", "arns", "name", "names"}, word) && slices.Contains(stems(b), word)
	})
}
