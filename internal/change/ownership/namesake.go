package ownership

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/target"
)

// namesake reports whether the record shows that a claim with ref's name and kind is of another resource.
func (j *joiner) namesake(c *Claim, ref target.Ref) bool {
	s := shapeOf(c.Type)
	switch {
	case slices.Contains(knownByARN, ref.Prefix) && c.ARN != "" && ref.ARN != "":
		return !c.hasARN(ref)
	case ref.Prefix == "elasticloadbalancing" && ref.Kind == "loadbalancer":
		return j.meansClassic(ref) != (s.name == "aws_elb")
	case ref.Prefix == "wafv2" && target.Generated(c.ID) && j.request().contradicts("id", c.ID):
		return true // the name is taken once for CloudFront, and once for the region
	}
	return slices.ContainsFunc(s.keys, func(key string) bool {
		value := c.Identifiers[key]
		return value != "" && classifies(key) && j.request().contradicts(key, value)
	})
}

// knownByARN lists the services whose ARNs add an id to the name, and whose calls need that id.
var knownByARN = []string{"apprunner", "elasticloadbalancing", "kafka", "kafkaconnect", "secretsmanager", "wafv2"}

// meansClassic reports whether a call is on a Classic Load Balancer. Only its API has a field for the name.
func (j *joiner) meansClassic(ref target.Ref) bool {
	if ref.ARN != "" {
		return len(segments(ref.ARN)) == 2
	}
	return j.request().fields["loadbalancername"] || j.request().fields["loadbalancernames"]
}

// classifies reports whether a key sorts resources into classes, each with names of its own.
func classifies(key string) bool {
	return key == "type" || key == "scope" || key == "scalable_dimension" || strings.HasSuffix(key, "_type") || strings.HasSuffix(key, "namespace")
}

// otherRevision reports whether a claim is of one numbered revision, and the call is aimed at others.
// A call that makes a new revision is aimed at none, so it is a change to the current one.
func (j *joiner) otherRevision(c *Claim, ref target.Ref) bool {
	held := revision(c.ARN)
	if held == "" {
		return false
	}
	if aimed := revision(ref.ARN); aimed != "" && len(j.request().byValue[strings.ToLower(ref.ARN)]) > 0 {
		return aimed != held
	}
	if removed := target.RemovedVersions(j.Record, j.Call); len(removed) > 0 {
		return !slices.Contains(removed, held)
	}
	return j.request().contradicts("version_number", held)
}

// revision gives the number that follows the name in an ARN, or "": "7" of api:7, "1.0.2/1" of base/1.0.2/1.
func revision(arn string) string {
	last := arn[strings.LastIndexAny(arn, "/:")+1:]
	if last == "" || strings.Trim(last, "0123456789.") != "" {
		return ""
	}
	parts := segments(arn)
	at := slices.Index(parts[min(1, len(parts)):], short(arn)) // the first gives the kind
	if at < 0 {
		return ""
	}
	number := strings.Join(parts[at+2:], "/")
	if strings.Trim(number, "0123456789./") != "" {
		return ""
	}
	return number
}

// withoutSiblings drops a fit if another has the same identifiers and a type that the call names
// better: UpdateIntegration is about a method's integration, though Terraform makes it for the method too.
func (j *joiner) withoutSiblings(fits []fit) []fit {
	if !slices.ContainsFunc(fits, func(f fit) bool { return f.Type != fits[0].Type }) {
		return fits
	}
	named := func(f fit) int { return j.wordsInCall(callWords.Get(f.Type, words)) }
	return slices.DeleteFunc(slices.Clone(fits), func(f fit) bool {
		return slices.ContainsFunc(fits, func(other fit) bool {
			return other.Type != f.Type && other.ID != f.ID && maps.Equal(other.Identifiers, f.Identifiers) && named(other) > named(f)
		})
	})
}
