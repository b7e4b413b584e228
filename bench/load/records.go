package load

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	terraformAgent = "APN/1.0 HashiCorp/1.0 Terraform/1.11.4 (+https://www.terraform.io) terraform-provider-aws/6.46.0 " +
		"aws-sdk-go-v2/1.41.0 ua/2.1 os/linux lang/go#1.25.5 md/GOOS#linux md/GOARCH#amd64"
	browserAgent = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	sdkAgent     = "Boto3/1.40.2 md/Botocore#1.40.2 ua/2.1 os/linux#6.1 md/arch#aarch64 lang/python#3.13.5 cfg/retry-mode#standard"
)

type caller struct{ role, session, agent string }

// generator makes a trail's records, and counts them in it.
type generator struct {
	*Trail
	*rand.Rand
}

func (g *generator) record(n int) string {
	at, r := g.timeOf(n), resource(g.IntN(g.Resources))
	pipeline := caller{"terraform-apply", "gha-" + at.Format("010215"), terraformAgent}
	app := caller{"app", fmt.Sprintf("i-%017x", g.IntN(50)), sdkAgent}
	person := caller{"Admin", fmt.Sprintf("user%d@example.com", g.IntN(20)), browserAgent}

	// Stepping by a number prime to 1,000 takes each slot once in 1,000 records, and mixes them.
	slot := n * 387 % 1000
	switch g.Mix {
	case OnlyChanges:
		slot = 920 + n*387%80
	case OnlyByHand:
		slot = 999
	case Everything:
	}
	switch {
	case slot < 400:
		return g.text(at, pipeline, r.kind().service, r.kind().read, r, true)
	case slot < 650:
		return g.text(at, app, r.kind().service, r.kind().read, r, true)
	case slot < 850:
		return g.text(at, app, "kms", decrypt, r, true)
	case slot < 900:
		return g.text(at, person, r.kind().service, r.kind().read, r, true)
	case slot < 920:
		return g.text(at, app, "logs", stream, r, false)
	case slot < 990:
		return g.change(at, pipeline, r)
	case slot < 995:
		r = 0
	}
	g.OutOfBand++
	return g.change(at, person, r)
}

func (g *generator) change(at time.Time, by caller, r resource) string {
	g.Changes++
	k := r.kind()
	return g.text(at, by, k.service, k.changes[g.IntN(len(k.changes))], r, false)
}

func (g *generator) text(at time.Time, by caller, service string, c call, r resource, readOnly bool) string {
	if !readOnly {
		g.Writes++
	}
	where, console, number := region, "", 3600+g.IntN(6400)
	if service == "iam" {
		where = "us-east-1"
	}
	if by.agent == browserAgent {
		console = `,"sessionCredentialFromConsole":"true"`
	}
	return fmt.Sprintf(`{"eventVersion":"1.11","userIdentity":%s,"eventTime":"%s","eventSource":"%s.amazonaws.com","eventName":"%s",`+
		`"awsRegion":"%s","sourceIPAddress":"203.0.113.%d","userAgent":"%s","requestParameters":%s,"responseElements":%s,`+
		`"requestID":"%s","eventID":"%s","readOnly":%t,"eventType":"AwsApiCall","managementEvent":true,"recipientAccountId":"`+account+`",`+
		`"eventCategory":"Management","tlsDetails":{"tlsVersion":"TLSv1.3","cipherSuite":"TLS_AES_128_GCM_SHA256",`+
		`"clientProvidedHostHeader":"%[3]s.%[5]s.amazonaws.com"}%[13]s}`,
		by.identity(at.Truncate(time.Hour)), at.Format(time.RFC3339), service, c.name, where, g.IntN(250), by.agent,
		r.fill(c.request, number), r.fill(cmp.Or(c.response, "null"), number), g.uuid(), g.uuid(), readOnly, console)
}

func (c caller) identity(since time.Time) string {
	return fmt.Sprintf(`{"type":"AssumedRole","principalId":"AROAEXAMPLELOADROLE01:%[2]s","arn":"arn:aws:sts::%[3]s:assumed-role/%[1]s/%[2]s",`+
		`"accountId":"%[3]s","accessKeyId":"ASIA%07[5]d%02[6]dEXAMPLE","sessionContext":{"sessionIssuer":{"type":"Role",`+
		`"principalId":"AROAEXAMPLELOADROLE01","arn":"arn:aws:iam::%[3]s:role/%[1]s","accountId":"%[3]s","userName":"%[1]s"},`+
		`"attributes":{"creationDate":"%[4]s","mfaAuthenticated":"false"}}}`,
		c.role, c.session, account, since.Format(time.RFC3339), since.Unix()/3600, len(c.role))
}

func (g *generator) uuid() string {
	a, b := g.Uint64(), g.Uint64()
	return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", a>>32, a>>16&0xffff, a&0xfff, b>>52, b&(1<<48-1))
}
