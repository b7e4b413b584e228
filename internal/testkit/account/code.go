package account

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// form is where the code keeps an argument's value.
type form int

const (
	literal  form = iota
	variable      // a variable's default
	tfvars        // terraform.tfvars, over a default that differs
)

// argument is a setting in the code. One with no value is left out or, as a variable, null.
type argument struct {
	value string
	form  form
}

// module is a root module, both as files and as a plan's JSON describes it.
type module struct {
	code, tfvars bytes.Buffer
	resources    []object
	variables    object
}

func codeFiles(held []*History) (code, variables []byte) {
	m := moduleOf(held)
	return m.code.Bytes(), m.tfvars.Bytes()
}

func moduleOf(held []*History) *module {
	m := &module{resources: []object{}, variables: object{}}
	fmt.Fprintf(&m.code, "provider \"aws\" {\nregion = %q\ndefault_tags {\ntags = { env = \"prod\" }\n}\n}\n", Region)
	for _, h := range held {
		if h.code != nil {
			m.add(h)
		}
	}
	return m
}

// expression is a piece of HCL, and what a plan says of it: a constant, or what it refers to.
type expression struct {
	hcl        string
	constant   any
	references []string
}

func text(s string) expression { return expression{hcl: strconv.Quote(s), constant: s} }

func reference(address, attribute string) expression {
	return expression{hcl: address + "." + attribute, references: []string{address + "." + attribute, address}}
}

func (e expression) inPlan() object {
	if e.references != nil {
		return object{"references": e.references}
	}
	return object{"constant_value": e.constant}
}

func (m *module) add(h *History) {
	arguments := fixedArguments(h)
	tags := expression{constant: object{}}
	var blocks string
	var rules []string
	for _, s := range h.kind.settings {
		null := s.class != tag && s.class != rule && h.code[s.name].form != literal
		switch {
		case s.class == attachment, !h.sets(s) && !null:
		case s.class == tag:
			e := m.value(h, s)
			tags.hcl += s.key + " = " + e.hcl + "\n"
			tags.constant.(object)[s.key], tags.references = e.constant, append(tags.references, e.references...)
		case s.class == rule:
			e := m.value(h, s)
			blocks += fmt.Sprintf("ingress {\nprotocol = \"tcp\"\nfrom_port = %s\nto_port = %[1]s\ncidr_blocks = [%q]\ndescription = %s\n}\n", s.key, ruleSource, e.hcl)
			rules = append(rules, e.references...)
		default:
			arguments[s.name] = m.value(h, s)
		}
	}
	if tags.hcl != "" {
		tags.hcl = "{\n" + tags.hcl + "}"
		arguments["tags"] = tags
	}
	ingress := expression{constant: groupAttributes(h, h.configuration())["ingress"], references: rules}
	hasRules := blocks != ""
	if h.ignored != "" {
		blocks += "lifecycle {\nignore_changes = [" + h.ignored + "]\n}\n"
	}
	described := m.resource(h.kind.terraform, h.label, arguments, blocks)
	if hasRules {
		described["ingress"] = ingress.inPlan()
	}
	if h.movedFrom != "" {
		fmt.Fprintf(&m.code, "moved {\nfrom = %s.%s\nto = %s\n}\n", h.kind.terraform, h.movedFrom, h.address())
	}
	m.addAttachments(h)
}

func (m *module) addAttachments(h *History) {
	name := reference(h.address(), "name")
	var quoted []string
	for _, s := range h.where(func(s setting) bool { return s.class == attachment && h.sets(s) }) {
		m.resource(attachmentType, h.partLabel(s), map[string]expression{"role": name, "policy_arn": text(s.policyARN())}, "")
		quoted = append(quoted, strconv.Quote(s.policyARN()))
	}
	if h.exclusive {
		arns := expression{hcl: "[" + strings.Join(quoted, ", ") + "]", constant: h.policyARNs(h.attachments())}
		m.resource(exclusiveType, h.name, map[string]expression{"role_name": name, "policy_arns": arns}, "")
	}
}

// resource writes a resource block, and returns the expressions that a plan gives for it.
func (m *module) resource(resourceType, label string, arguments map[string]expression, blocks string) object {
	expressions := object{}
	fmt.Fprintf(&m.code, "resource %q %q {\n", resourceType, label)
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		fmt.Fprintf(&m.code, "%s = %s\n", name, arguments[name].hcl)
		expressions[name] = arguments[name].inPlan()
	}
	m.code.WriteString(blocks + "}\n")
	m.resources = append(m.resources, object{
		"address": resourceType + "." + label, "mode": "managed", "type": resourceType, "name": label,
		"provider_config_key": "aws", "expressions": expressions,
	})
	return expressions
}

// value gives a setting's expression, and declares the variable that it needs, if any.
func (m *module) value(h *History, s setting) expression {
	a := h.code[s.name]
	e := constant(h, s, a.value)
	if a.form == literal {
		return e
	}
	name, fallback := h.partLabel(s), e
	if a.form == tfvars {
		fallback = constant(h, s, s.choices[(slices.Index(s.choices, a.value)+1)%len(s.choices)])
		fmt.Fprintf(&m.tfvars, "%s = %s\n", name, e.hcl)
	}
	fmt.Fprintf(&m.code, "variable %q {\ndefault = %s\n}\n", name, fallback.hcl)
	m.variables[name] = object{"value": e.constant}
	return expression{hcl: "var." + name, references: []string{"var." + name}}
}

func constant(h *History, s setting, value string) expression {
	switch {
	case value == "":
		return expression{hcl: "null"}
	case s.class == number:
		return expression{hcl: value, constant: json.Number(value)}
	case s.class == document:
		return text(h.policy(value, int(h.Seed)))
	}
	return text(value)
}

func fixedArguments(h *History) map[string]expression {
	switch h.kind {
	case function:
		return map[string]expression{
			"function_name": text(h.name), "role": text(functionRole), "runtime": text("python3.12"),
			"handler": text("main.handle"), "filename": text("handler.zip"),
		}
	case group:
		return map[string]expression{"name": text(h.name), "vpc_id": text(vpc)}
	case role:
		return map[string]expression{"name": text(h.name), "assume_role_policy": text(trustPolicy)}
	}
	return map[string]expression{"name": text(h.name)}
}
