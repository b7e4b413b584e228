package target_test

import (
	"fmt"
	"testing"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/target"
)

// overridden holds an example of each subject, owner and action row of the catalog's overrides.
var overridden = []example{
	{"ec2 AssociateDhcpOptions", `{'dhcpOptionsId':'dopt-1','vpcId':'vpc-1'}`, ``, "update vpc:vpc-1"},
	{"ec2 ReleaseAddress", `{'publicIp':'192.0.2.1'}`, ``, "delete elastic-ip:192.0.2.1"},
	{"ec2 CreateKeyPair", `{'keyName':'ops'}`, `{'keyPairId':'key-1'}`, "create key-pair:ops"},
	{"ec2 ModifySecurityGroupRules", `{'GroupId':'sg-1','SecurityGroupRule':{'SecurityGroupRuleId':'sgr-1'}}`, ``, "update security-group:sg-1"},
	{"ec2 ReplaceRouteTableAssociation", `{'associationId':'rtbassoc-1'}`, `{'routeTableId':'rtb-1'}`, "update :rtbassoc-1<rtb-1"},
	{"iam DeleteAccessKey", `{'accessKeyId':'AKIA1','userName':'u'}`, ``, "update user:u"},
	{"iam DeleteVirtualMFADevice", `{'serialNumber':'GAHT1'}`, ``, "delete mfa:GAHT1"},
	{"servicecatalog ProvisionProduct", `{'productId':'prod-1','provisionedProductName':'p'}`, ``, "create :p"},
	{"servicecatalog CopyProduct", `{'sourceProductArn':'arn:aws:catalog:@:product/prod-1','targetProductName':'p'}`, ``, "create product:p"},
	{"ses VerifyDomainDkim", `{'domain':'example.com'}`, ``, "update identity:example.com"},
	{"lambda DeleteAlias", `{'functionName':'f','name':'live'}`, ``, "update function:f"},
	{"eks AssociateAccessPolicy", `{'name':'c','policyArn':'arn:aws:eks::aws:cluster-access-policy/Admin'}`, ``, "update cluster:c"},
	{"sso CreateAccountAssignment", `{'instanceArn':'ssoins-1','permissionSetArn':'ps-1'}`, ``, "update permissionset:ps-1"},
	{"ecr DeletePullThroughCacheRule", `{'ecrRepositoryPrefix':'hub'}`, ``, "delete :hub"},
	{"elasticmapreduce TerminateJobFlows", `{'jobFlowIds':['j-1']}`, ``, "delete cluster:j-1"},
	{"redshift RestoreFromClusterSnapshot", `{'clusterIdentifier':'c','snapshotIdentifier':'s'}`, ``, "create cluster:c"},
	{"application-autoscaling DeregisterScalableTarget", `{'resourceId':'table/t'}`, ``, "delete :table/t"},
	{"route53domains UpdateDomainNameservers", `{'domainName':'example.com','nameservers':[{'name':'ns1'}]}`, ``, "update :example.com"},
	{"elasticfilesystem CreateReplicationConfiguration", `{'sourceFileSystemId':'fs-0aaaaaaaa','destinations':[{'fileSystemId':'fs-0bbbbbbbb'}]}`, ``, "update file-system:fs-0aaaaaaaa"},
	{"apigateway PutMethod", `{'resourceId':'r1','restApiId':'a1'}`, ``, "update restapi:a1"},
	{"s3 DeleteObjectAnnotation", `{'bucketName':'b','key':'k'}`, ``, "update bucket:b"},
	{"guardduty UpdateMalwareScanSettings", `{'detectorId':'d1'}`, ``, "update detector:d1"},
	{"events RemovePermission", `{'statementId':'s','eventBusName':'b'}`, ``, "update event-bus:b"},
	{"rds CreateDBInstanceReadReplica", `{'dBInstanceIdentifier':'copy','sourceDBInstanceIdentifier':'main'}`, ``, "create db:copy"},
	{"kms ScheduleKeyDeletion", `{'keyId':'k'}`, ``, "delete key:k"},
	{"ec2 RestoreImageFromRecycleBin", `{'imageId':'ami-1'}`, ``, "update image:ami-1"},
}

// hintRows names the override rows that a call is subject to.
func hintRows(c catalog.Call) []string {
	var rows []string
	if len(c.Hints.Subject) > 0 {
		rows = append(rows, fmt.Sprint("subject ", c.Prefix, c.Hints.Subject))
	} else if len(c.Hints.Owner) > 0 {
		rows = append(rows, fmt.Sprint("owner ", c.Prefix, c.Hints.Owner))
	}
	if c.Hints.Action != "" {
		rows = append(rows, "action "+c.Hints.Action)
	}
	return rows
}

func TestEveryOverrideIsNeeded(t *testing.T) {
	shown := map[string]bool{}
	for _, e := range overridden {
		r, call := e.record()
		for _, row := range hintRows(call) {
			shown[row] = true
		}
		if got := summary(target.Of(r, call)); got != e.want {
			t.Errorf("%s: got %q, want %q", e.call, got, e.want)
		}
		call.Hints = catalog.Hints{}
		if summary(target.Of(r, call)) == e.want {
			t.Errorf("%s is right without its override", e.call)
		}
	}
	for call := range catalog.All() {
		for _, row := range hintRows(call) {
			if !shown[row] {
				shown[row] = true
				t.Errorf("no example for the row: %s", row)
			}
		}
	}
}

func TestNoWriteIsDropped(t *testing.T) {
	writes := 0
	for call := range catalog.All() {
		if call.Class != catalog.Change {
			continue
		}
		writes++
		r, _ := example{call: call.Prefix + " " + call.Name, request: `{'name':'x','id':'x','items':[[null,7,{}]],'':{'':''}}`}.record()
		if got, reason := effect.Of(r, call); got != effect.Change {
			t.Errorf("%s:%s is %s: %s", call.Prefix, call.Name, got, reason)
		}
		if n := target.Of(r, call); len(n.Targets) != 1 || n.Targets[0].Name == "" || n.Action == "" {
			t.Errorf("%s:%s names %+v", call.Prefix, call.Name, n)
		}
	}
	if writes < 9000 {
		t.Errorf("the catalog has only %d changes", writes)
	}
}
