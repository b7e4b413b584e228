package catalog

// LetterCase is what a service makes of the capitals in a name.
type LetterCase uint8

// The ways to treat letter case.
const (
	CaseMatters LetterCase = iota
	CaseIgnored            // any case finds the resource, which keeps the spelling that it was made with
	CaseLowered            // any case finds the resource, whose name is stored in lower case
)

// LetterCaseOf tells how the names of an IAM service's resource type are compared. The kind may be empty.
func LetterCaseOf(prefix, kind string) LetterCase {
	switch prefix {
	case "rds", "elasticache", "redshift", "redshift-serverless", "memorydb", "dax", "dms", "route53domains":
		return CaseLowered
	case "iam", "sagemaker":
		return CaseIgnored
	}
	switch prefix + ":" + kind {
	case "glue:database", "glue:table", "glue:userdefinedfunction":
		return CaseLowered
	case "ses:identity", "apigateway:domainname", "amplify:domains", "lightsail:domain":
		return CaseIgnored
	}
	return CaseMatters
}
