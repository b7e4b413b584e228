package undo

import "slices"

// A pair is the call that adds a part and the one that removes it, with the members of the request that name the part.
type pair struct {
	service, add, remove string
	params               []string
}

// links are the parts whose name says all that there is to them, so that either call undoes the other.
var links = []pair{
	{"iam", "AttachRolePolicy", "DetachRolePolicy", []string{"roleName", "policyArn"}},
	{"iam", "AttachUserPolicy", "DetachUserPolicy", []string{"userName", "policyArn"}},
	{"iam", "AttachGroupPolicy", "DetachGroupPolicy", []string{"groupName", "policyArn"}},
	{"iam", "AddUserToGroup", "RemoveUserFromGroup", []string{"groupName", "userName"}},
	{"iam", "AddRoleToInstanceProfile", "RemoveRoleFromInstanceProfile", []string{"instanceProfileName", "roleName"}},
}

func opposite(d drift) *call {
	for _, p := range links {
		switch {
		case p.service != d.call.Prefix || !d.reversible():
		case p.add == d.call.Name:
			return aws(p.service, p.remove).withParams(d, p.params...)
		case p.remove == d.call.Name:
			return aws(p.service, p.add).withParams(d, p.params...)
		}
	}
	return nil
}

// contents are the parts that hold more than the ledger keeps, so that only adding one can be undone.
var contents = []pair{
	{"iam", "PutRolePolicy", "DeleteRolePolicy", []string{"roleName", "policyName"}},
	{"iam", "PutUserPolicy", "DeleteUserPolicy", []string{"userName", "policyName"}},
	{"iam", "PutGroupPolicy", "DeleteGroupPolicy", []string{"groupName", "policyName"}},
	{"iam", "PutRolePermissionsBoundary", "DeleteRolePermissionsBoundary", []string{"roleName"}},
	{"iam", "PutUserPermissionsBoundary", "DeleteUserPermissionsBoundary", []string{"userName"}},
	{"lambda", "AddPermission", "RemovePermission", []string{"functionName", "statementId"}},
	{"sns", "AddPermission", "RemovePermission", []string{"topicArn", "label"}},
	{"sqs", "AddPermission", "RemovePermission", []string{"queueUrl", "label"}},
	{"events", "PutPermission", "RemovePermission", []string{"statementId"}},
	{"ec2", "CreateNetworkAclEntry", "DeleteNetworkAclEntry", []string{"networkAclId", "ruleNumber"}},
}

func removal(d drift) *call {
	i := slices.IndexFunc(contents, func(p pair) bool { return p.service == d.call.Prefix && p.add == d.call.Name })
	if i < 0 || !d.added() {
		return nil
	}
	p := contents[i]
	c := aws(p.service, p.remove).withParams(d, p.params...)
	for _, optional := range []string{"qualifier", "eventBusName"} {
		if d.param(optional) != "" {
			c.withParams(d, optional)
		}
	}
	switch d.param("egress") {
	case "true":
		c.withSwitch("egress", true)
	case "false":
		c.withSwitch("ingress", true)
	}
	return c
}
