package redact

import "testing"

func TestAnOrdinaryReasonStays(t *testing.T) {
	for _, text := range []string{
		"Needed for the sale.\nThe code will follow, and the password policy is unchanged (ask dana@example.com).",
		"Rotated the token SEC-1234, the password INC0012345 and the credentials #48211.",
		"Rotated token: https://acme.atlassian.net/browse/OPS-12 and the password: see OPS-12",
		"https://wiki.example.com:8443/people/dana@example.com, and mkdir -p logs",
		"Leaked secret: see OPS-12. Old token: revoked",
		"Fixed in 3f2a9c1d5e7b4a6f8c0d2e4f6a8b0c1d3e5f7a9b, for module.web.aws_security_group.this and sg-0123456789abcdef0",
		"arn:aws:secretsmanager:eu-west-1:111111111111:secret:prod/db-AbCdEf has AmazonEC2ContainerRegistryReadOnly",
		"https://github.com/acme/terraform-aws-s3-bucket/pull/52#issuecomment-1234567890",
		"https://gitlab.example.com/acme/infra/-/merge_requests/7/diffs?commit_id=3f2a9c1d5e7b4a6f8c0d2e4f6a8b0c1d3e5f7a9b",
		"https://acme.atlassian.net/browse/OPS-1234?focusedCommentId=10001",
		"https://acme.service-now.com/nav_to.do?uri=incident.do?sys_id=9d385017c611228701d22104cc95c371",
		"https://acme.slack.com/archives/C024BE91L/p1700000000123456 https://linear.app/acme/issue/OPS-12/open-port-22-for-vendor",
	} {
		if got := Reason(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAReasonLosesOnlyItsSecrets(t *testing.T) {
	for text, want := range map[string]string{
		"OPS-12: the password is hunter2 for now":                                 "OPS-12: the password is [redacted] for now",
		"password: swordfish until Monday":                                        "password: [redacted] until Monday",
		"the password is ABC-1234":                                                "the password is [redacted]",
		"new secret: password hunter2":                                            "new secret: password [redacted]",
		"password=Xk9&mP2;vL5q then":                                              "password=[redacted] then",
		"postgres://admin:p@ss/W0rd#1@db.example.com/app":                         "postgres://[redacted]@db.example.com/app",
		"curl -u admin:Winter2026x example.com":                                   "curl -u admin:[redacted] example.com",
		"ran mysql -u admin -pWinter2026x orders":                                 "ran mysql -u admin -p[redacted] orders",
		"token: https://hooks.slack.com/services/T0/B0/abc":                       "token: https://hooks.slack.com/[redacted]",
		"password: ABC-1234":                                                      "password: [redacted]",
		"client secret: swordfish":                                                "client secret: [redacted]",
		"https://example.com/a?k=wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY&page=2": "https://example.com/a?k=[redacted]&page=2",
		"token: a1b2c3d4 expired":                                                 "token: [redacted] expired",
		"revoked xoxb-1234567890-abcdef today":                                    "revoked [redacted] today",
		"used wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY.":                          "used [redacted].",
		"used 9d385017c611228701d22104cc95c371":                                   "used [redacted]",
		"see postgres://app:s3cret@db.example.com/orders":                         "see postgres://[redacted]@db.example.com/orders",
		"https://ci.example.com/job/7?token=abc123&page=2":                        "https://ci.example.com/job/7?token=[redacted]&page=2",
		"https://example.com/hook/Zq8XkP2mVb7RtY4nLw9JcF3h":                       "https://example.com/hook/[redacted]",
		"a\n-----BEGIN PRIVATE KEY-----\nMIIE\n-----END PRIVATE KEY-----":         "a\n[redacted]",
	} {
		if got := Reason(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
