package provider

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/driftledger/driftledger/internal/adapter/wholefile"
	"github.com/driftledger/driftledger/internal/terraform/schema"
)

// schemaTimeout is many times the two seconds of processor time that the provider takes.
const schemaTimeout = 2 * time.Minute

// Schemas gives the schemas of those of some types that the provider has.
func (e Executable) Schemas(ctx context.Context, types []string) (schema.Provider, error) {
	all, err := e.allSchemas(ctx)
	if err != nil {
		return schema.Provider{}, err
	}
	fields := all.Descriptor().Fields()
	settings, err := convert(all.Get(fields.ByName("provider")))
	if err != nil {
		return schema.Provider{}, fmt.Errorf("the provider's own schema: %w", err)
	}
	found, resources := schema.Provider{Settings: settings.Block, Resources: map[string]schema.Resource{}}, all.Get(fields.ByName("resource_schemas")).Map()
	for _, typ := range types {
		if value := resources.Get(protoreflect.ValueOfString(typ).MapKey()); value.IsValid() {
			found.Resources[typ], err = convert(value)
		}
		if err != nil {
			return schema.Provider{}, fmt.Errorf("the schema of %s: %w", typ, err)
		}
	}
	return found, nil
}

// allSchemas gives the provider's whole answer, from the cache if that has it for this very file.
func (e Executable) allSchemas(ctx context.Context) (protoreflect.Message, error) {
	file, err := os.Stat(e.Path)
	if err != nil {
		return nil, fmt.Errorf("find the provider: %w", err)
	}
	if e.Cache == "" {
		return e.askSchemas(ctx)
	}
	key := sha256.Sum256(fmt.Append(nil, file.Name(), file.Size(), file.ModTime().UnixNano()))
	cached, all := filepath.Join(e.Cache, fmt.Sprintf("schemas-%x.pb", key[:8])), getSchema.message("Response")
	if body, err := os.ReadFile(cached); err == nil && len(body) > 0 && proto.Unmarshal(body, all) == nil {
		return all.ProtoReflect(), nil
	}
	asked, err := e.askSchemas(ctx)
	if err == nil {
		_ = keep(cached, asked.Interface()) // without it, the next run is only slower
	}
	return asked, err
}

func (e Executable) askSchemas(ctx context.Context) (protoreflect.Message, error) {
	p, err := e.start(ctx)
	if err != nil {
		return nil, err
	}
	defer p.stop()
	ctx, cancel := context.WithTimeout(ctx, schemaTimeout)
	defer cancel()
	all := getSchema.message("Response")
	if err := p.invoke(ctx, getSchema, getSchema.message("Request"), all); err != nil {
		return nil, fmt.Errorf("ask the provider for its schemas: %w", err)
	}
	return all.ProtoReflect(), nil
}

func keep(path string, message proto.Message) error {
	body, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return wholefile.Replace(path, 0o600, wholefile.Bytes(body))
}

// wireBlock is a block's schema in the JSON form of its message.
type wireBlock struct {
	Attributes []struct {
		Name      string `json:"name"`
		Type      []byte `json:"type"`
		Required  bool   `json:"required"`
		Optional  bool   `json:"optional"`
		Computed  bool   `json:"computed"`
		Sensitive bool   `json:"sensitive"`
		WriteOnly bool   `json:"writeOnly"`
	} `json:"attributes"`
	Blocks []struct {
		Name    string    `json:"typeName"`
		Block   wireBlock `json:"block"`
		Nesting string    `json:"nesting"`
	} `json:"blockTypes"`
}

var nestings = map[string]schema.Nesting{"SINGLE": schema.Single, "LIST": schema.List, "SET": schema.Set}

func convert(value protoreflect.Value) (schema.Resource, error) {
	wire, err := decode[struct {
		Version int64     `json:"version,string"`
		Block   wireBlock `json:"block"`
	}](value.Message().Interface())
	if err != nil {
		return schema.Resource{}, err
	}
	block, err := wire.Block.convert()
	return schema.Resource{Block: block, Version: wire.Version}, err
}

func (w wireBlock) convert() (schema.Block, error) {
	b := schema.Block{Attributes: map[string]schema.Attribute{}, Blocks: map[string]schema.Nested{}}
	for _, a := range w.Attributes {
		attribute := schema.Attribute{Required: a.Required, Optional: a.Optional, Computed: a.Computed, Sensitive: a.Sensitive, WriteOnly: a.WriteOnly}
		if err := attribute.Type.UnmarshalJSON(a.Type); err != nil {
			return b, fmt.Errorf("the type of %s: %w", a.Name, err)
		}
		b.Attributes[a.Name] = attribute
	}
	for _, nested := range w.Blocks {
		inner, err := nested.Block.convert()
		if err != nil {
			return b, err
		}
		nesting, known := nestings[nested.Nesting]
		if !known {
			return b, fmt.Errorf("%s is nested as a %s, which is not supported", nested.Name, nested.Nesting)
		}
		b.Blocks[nested.Name] = schema.Nested{Block: inner, Nesting: nesting}
	}
	return b, nil
}
