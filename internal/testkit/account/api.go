package account

import "encoding/json"

// api spells one service's calls as CloudTrail does.
type api interface {
	// create makes the resource with its live values, other than rules and attachments.
	create(h *History) request
	// write takes a setting from its live value to another.
	write(h *History, s setting, value string) request
	delete(h *History) request
	// notFound is the error of a call on a resource that is gone.
	notFound() string
}

// add is the call that gives a new resource one of its rules or attachments.
func (h *History) add(s setting) request {
	bare := *h
	bare.live = values{}
	return h.kind.api.write(&bare, s, h.live[s.name])
}

type lambdaAPI struct{}

func (lambdaAPI) notFound() string { return "ResourceNotFoundException" }

func (lambdaAPI) create(h *History) request {
	body := functionConfiguration(h, object{"tags": h.tags(h.live), "publish": false})
	return request{name: "CreateFunction20150331", body: body, response: functionConfiguration(h, object{"functionArn": h.arn()})}
}

func (lambdaAPI) write(h *History, s setting, value string) request {
	switch {
	case s.class == tag && value == "":
		return request{name: "UntagResource20170331v2", body: object{"resource": h.arn(), "tagKeys": []string{s.key}}}
	case s.class == tag:
		return request{name: "TagResource20170331v2", body: object{"resource": h.arn(), "tags": object{s.key: value}}}
	}
	r := request{
		name: "UpdateFunctionConfiguration20150331v2", body: object{"functionName": h.name},
		response: functionConfiguration(h, object{"functionArn": h.arn()}),
		echoes:   h.where(func(s setting) bool { return s.class == number }),
	}
	if h.calls%3 == 0 { // as a form does, which sends every field again
		for _, other := range r.echoes {
			r.body[other.key] = json.Number(h.live[other.name])
		}
	}
	r.body[s.key], r.response[s.key] = json.Number(value), json.Number(value)
	return r
}

func (lambdaAPI) delete(h *History) request {
	return request{name: "DeleteFunction20150331", body: object{"functionName": h.name}}
}

func functionConfiguration(h *History, more object) object {
	return more.with(object{
		"functionName": h.name, "role": functionRole, "runtime": "python3.12", "handler": "main.handle",
		"timeout": json.Number(h.live["timeout"]), "memorySize": json.Number(h.live["memory_size"]),
	})
}

type sqsAPI struct{}

func (sqsAPI) notFound() string { return "QueueDoesNotExist" }

func (sqsAPI) create(h *History) request {
	attributes := object{"VisibilityTimeout": h.live["visibility_timeout_seconds"]}
	if h.live["policy"] != "" {
		attributes["Policy"] = h.policy(h.live["policy"], 0)
	}
	body := object{"queueName": h.name, "attributes": attributes, "tags": h.tags(h.live)}
	return request{name: "CreateQueue", body: body, response: object{"queueUrl": h.id()}}
}

func (sqsAPI) write(h *History, s setting, value string) request {
	switch {
	case s.class == tag && value == "":
		return request{name: "UntagQueue", body: object{"queueUrl": h.id(), "tagKeys": []string{s.key}}}
	case s.class == tag:
		return request{name: "TagQueue", body: object{"queueUrl": h.id(), "tags": object{s.key: value}}}
	case s.class == document:
		value = h.policy(value, h.calls)
	}
	return request{name: "SetQueueAttributes", body: object{"queueUrl": h.id(), "attributes": object{s.key: value}}}
}

func (sqsAPI) delete(h *History) request {
	return request{name: "DeleteQueue", body: object{"queueUrl": h.id()}}
}

type ec2API struct{}

func (ec2API) notFound() string { return "Client.InvalidGroup.NotFound" }

func (ec2API) create(h *History) request {
	return request{name: "CreateSecurityGroup", response: object{"_return": true, "groupId": h.id()}, body: object{
		"groupName": h.name, "groupDescription": groupDescription, "vpcId": vpc,
		"tagSpecificationSet": items(object{"resourceType": "security-group", "tags": h.tagList()}),
	}}
}

func (ec2API) write(h *History, s setting, value string) request {
	r := request{response: object{"_return": true}}
	if s.class == tag {
		pair := object{"key": s.key}
		r.name = "DeleteTags"
		if value != "" {
			r.name, pair["value"] = "CreateTags", value
		}
		r.body = object{"resourcesSet": items(object{"resourceId": h.id()}), "tagSet": items(pair)}
		return r
	}
	source := object{"cidrIp": ruleSource, "description": value}
	switch {
	case value == "":
		r.name, source["description"] = "RevokeSecurityGroupIngress", h.live[s.name]
		if h.calls%2 == 0 { // a description is no part of a rule's identity
			delete(source, "description")
		}
	case h.live[s.name] == "":
		r.name = "AuthorizeSecurityGroupIngress"
	default:
		r.name = "UpdateSecurityGroupRuleDescriptionsIngress"
	}
	r.body = object{"groupId": h.id(), "ipPermissions": items(object{
		"ipProtocol": "tcp", "fromPort": json.Number(s.key), "toPort": json.Number(s.key),
		"groups": object{}, "ipRanges": items(source), "ipv6Ranges": object{}, "prefixListIds": object{},
	})}
	return r
}

func (ec2API) delete(h *History) request {
	return request{name: "DeleteSecurityGroup", body: object{"groupId": h.id()}, response: object{"_return": true}}
}

func items(item object) object { return object{"items": []object{item}} }

type iamAPI struct{}

func (iamAPI) notFound() string { return "NoSuchEntityException" }

func (iamAPI) create(h *History) request {
	return request{name: "CreateRole", response: object{"role": object{"roleName": h.name, "arn": h.arn(), "path": "/"}}, body: object{
		"roleName": h.name, "path": "/", "assumeRolePolicyDocument": trustPolicy, "tags": h.tagList(),
		"maxSessionDuration": json.Number(h.live["max_session_duration"]),
	}}
}

func (iamAPI) write(h *History, s setting, value string) request {
	name, field, content := "UpdateRole", s.key, any(json.Number(value))
	switch {
	case s.class == tag && value == "":
		name, field, content = "UntagRole", "tagKeys", []string{s.key}
	case s.class == tag:
		name, field, content = "TagRole", "tags", []object{{"key": s.key, "value": value}}
	case s.class == attachment && value == "":
		name, field, content = "DetachRolePolicy", "policyArn", s.policyARN()
	case s.class == attachment:
		name, field, content = "AttachRolePolicy", "policyArn", s.policyARN()
	}
	return request{name: name, body: object{"roleName": h.name, field: content}}
}

func (iamAPI) delete(h *History) request {
	return request{name: "DeleteRole", body: object{"roleName": h.name}}
}

func (h *History) tagList() []object {
	var list []object
	for _, s := range h.where(func(s setting) bool { return s.class == tag && h.live[s.name] != "" }) {
		list = append(list, object{"key": s.key, "value": h.live[s.name]})
	}
	return list
}
