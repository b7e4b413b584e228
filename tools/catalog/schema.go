package main

import (
	"fmt"
)

// resourceSchema is what Terraform says of a resource type.
type resourceSchema struct {
	Block    body
	identity map[string]attribute // empty if the type has no identity schema
}

// body is the content of a resource or of a block.
type body struct {
	Attributes map[string]attribute
	Blocks     map[string]block `json:"block_types"`
}

type attribute struct {
	Required, Optional, Computed bool
	Sensitive                    bool
	RequiredForImport            bool `json:"required_for_import"`
	WriteOnly                    bool `json:"write_only"`
	Type                         any  // a name such as "string", or a list that describes a collection or an object
}

type block struct {
	Nesting  string `json:"nesting_mode"` // single, list or set
	MinItems int    `json:"min_items"`
	MaxItems int    `json:"max_items"`
	Block    body
}

// importKey is the one attribute by which the provider identifies an instance, if it declares just one.
func (s resourceSchema) importKey() string {
	var required []string
	for name, a := range s.identity {
		if a.RequiredForImport {
			required = append(required, name)
		}
	}
	if len(required) != 1 {
		return ""
	}
	return required[0]
}

// readSchemas reads the output of `terraform providers schema -json`: the resource types, and the provider's own block.
func readSchemas(path string) (map[string]resourceSchema, body, error) {
	var file struct {
		Providers map[string]struct {
			Provider   struct{ Block body }
			Resources  map[string]resourceSchema                            `json:"resource_schemas"`
			Identities map[string]struct{ Attributes map[string]attribute } `json:"resource_identity_schemas"`
		} `json:"provider_schemas"`
	}
	if err := readJSON(path, &file); err != nil {
		return nil, body{}, err
	}
	aws := file.Providers["registry.terraform.io/hashicorp/aws"]
	if len(aws.Resources) == 0 || len(aws.Identities) == 0 {
		return nil, body{}, fmt.Errorf("%s lacks the AWS provider's resource or identity schemas: write it with the pinned Terraform", path)
	}
	for typ, schema := range aws.Resources {
		schema.identity = aws.Identities[typ].Attributes
		aws.Resources[typ] = schema
	}
	return aws.Resources, aws.Provider.Block, nil
}

func (s resourceSchema) has(name string) bool {
	_, ok := s.Block.Attributes[name]
	return ok
}

// arn says whose ARN the attribute of that name holds. One that the user must supply is another resource's.
func (s resourceSchema) arn() string {
	switch {
	case !s.has("arn"):
		return "none"
	case s.Block.Attributes["arn"].Required:
		return "borrowed"
	default:
		return "own"
	}
}
