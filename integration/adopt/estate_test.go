//go:build integration

package adopt

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const (
	account = "123456789012" // moto's
	here    = ":" + standin.Region + ":" + account + ":"
	iam     = "iam::" + account + ":"

	trust = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"},"Action":"sts:AssumeRole"}]}`
	grant = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}`
)

// A creation is one call that makes a resource by hand. In arn and response, $ID is what AWS made up.
type creation struct {
	service, name string
	// target names a JSON protocol. Without one, form holds a query protocol's parameters, or path a REST call's.
	target, form, path string
	request, response  string // as CloudTrail logs them; a JSON protocol sends the same request
	body               string // sent instead of request, if set
	id                 string // a pattern that finds $ID in the reply
	arn                string
}

// creations leaves out KMS keys, SNS topics and Kinesis streams: for an unset number on them, Terraform
// generates a 0 that the provider refuses.
var creations = []creation{
	{service: "iam", name: "CreateRole", form: "RoleName=deploy&Path=/team/&AssumeRolePolicyDocument=" + trust,
		request: `{"roleName":"deploy","path":"/team/"}`, response: `{"role":{"roleName":"deploy","arn":"$ARN"}}`, arn: iam + "role/team/deploy"},
	{service: "iam", name: "CreateUser", form: "UserName=deploy",
		request: `{"userName":"deploy"}`, response: `{"user":{"userName":"deploy","arn":"$ARN"}}`, arn: iam + "user/deploy"},
	{service: "iam", name: "CreateGroup", form: "GroupName=readers",
		request: `{"groupName":"readers"}`, response: `{"group":{"groupName":"readers","arn":"$ARN"}}`, arn: iam + "group/readers"},
	{service: "iam", name: "CreatePolicy", form: "PolicyName=read&PolicyDocument=" + grant,
		request: `{"policyName":"read"}`, response: `{"policy":{"policyName":"read","arn":"$ARN"}}`, arn: iam + "policy/read"},
	{service: "iam", name: "CreateInstanceProfile", form: "InstanceProfileName=web",
		request: `{"instanceProfileName":"web"}`, response: `{"instanceProfile":{"instanceProfileName":"web","arn":"$ARN"}}`, arn: iam + "instance-profile/web"},
	{service: "ec2", name: "CreateInternetGateway", form: "Version=2016-11-15", id: `igw-\w+`,
		request: `{}`, response: `{"internetGateway":{"internetGatewayId":"$ID"}}`, arn: "ec2" + here + "internet-gateway/$ID"},
	{service: "ec2", name: "CreateSecurityGroup", form: "Version=2016-11-15&GroupName=web&GroupDescription=web", id: `sg-\w+`,
		request: `{"groupName":"web","groupDescription":"web"}`, response: `{"groupId":"$ID"}`, arn: "ec2" + here + "security-group/$ID"},
	{service: "sqs", name: "CreateQueue", target: "AmazonSQS", body: `{"QueueName":"jobs"}`,
		request: `{"queueName":"jobs"}`, response: `{"queueUrl":"https://sqs.us-east-1.amazonaws.com/` + account + `/jobs"}`, arn: "sqs" + here + "jobs"},
	{service: "s3", name: "CreateBucket", path: "/hand-made.exports",
		request: `{"bucketName":"hand-made.exports"}`, arn: "s3:::hand-made.exports"},
	{service: "logs", name: "CreateLogGroup", target: "Logs_20140328",
		request: `{"logGroupName":"/shop/api"}`, arn: "logs" + here + "log-group:/shop/api"},
	{service: "ecr", name: "CreateRepository", target: "AmazonEC2ContainerRegistry_V20150921",
		request: `{"repositoryName":"shop/api"}`, response: `{"repository":{"repositoryName":"shop/api","repositoryArn":"$ARN"}}`, arn: "ecr" + here + "repository/shop/api"},
	{service: "events", name: "CreateEventBus", target: "AWSEvents", body: `{"Name":"orders"}`,
		request: `{"name":"orders"}`, response: `{"eventBusArn":"$ARN"}`, arn: "events" + here + "event-bus/orders"},
	{service: "events", name: "PutRule", target: "AWSEvents", body: `{"Name":"paid","EventBusName":"orders","EventPattern":"{\"source\":[\"shop\"]}"}`,
		request: `{"name":"paid","eventBusName":"orders"}`, response: `{"ruleArn":"$ARN"}`, arn: "events" + here + "rule/orders/paid"},
	{service: "ecs", name: "CreateCluster", target: "AmazonEC2ContainerServiceV20141113",
		request: `{"clusterName":"main"}`, response: `{"cluster":{"clusterName":"main","clusterArn":"$ARN"}}`, arn: "ecs" + here + "cluster/main"},
	{service: "secretsmanager", name: "CreateSecret", target: "secretsmanager", body: `{"Name":"shop/db"}`, id: `shop/db-\w{6}`,
		request: `{"name":"shop/db"}`, response: `{"arn":"$ARN"}`, arn: "secretsmanager" + here + "secret:$ID"},
}

// make sends the call, and gives the new resource's ARN and the record that CloudTrail would keep.
func (c creation) make(t *testing.T, cloud *standin.Cloud, at time.Time) (string, *cloudtrail.Record) {
	t.Helper()
	reply := c.send(t, cloud)
	id := regexp.MustCompile(c.id).FindString(reply)
	arn := "arn:aws:" + strings.ReplaceAll(c.arn, "$ID", id)
	record := story.Console("dana@example.com").Call(at, c.service, c.name, c.request, strings.NewReplacer("$ID", id, "$ARN", arn).Replace(c.response))
	record.Region = standin.Region
	return arn, record
}

func (c creation) send(t *testing.T, cloud *standin.Cloud) string {
	t.Helper()
	method, kind, body := http.MethodPost, "application/x-amz-json-1.1", cmp.Or(c.body, c.request)
	switch {
	case c.path != "":
		method, kind, body = http.MethodPut, "application/xml", ""
	case c.form != "":
		kind, body = "application/x-www-form-urlencoded", "Action="+c.name+"&"+c.form
	}
	request, err := http.NewRequestWithContext(t.Context(), method, cloud.URL+c.path, strings.NewReader(body))
	check(t, err)
	request.Header.Set("Content-Type", kind)
	if c.target != "" {
		request.Header.Set("X-Amz-Target", c.target+"."+c.name)
	}
	credentials, err := cloud.Config().Credentials.Retrieve(t.Context())
	check(t, err)
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(body)))
	check(t, v4.NewSigner().SignHTTP(t.Context(), credentials, request, hash, c.service, standin.Region, time.Now()))
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	reply, err := io.ReadAll(response.Body)
	check(t, errors.Join(err, response.Body.Close()))
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s\n%s", c.name, response.Status, reply)
	}
	return string(reply)
}
