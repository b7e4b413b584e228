// Package state reads Terraform and OpenTofu state.
package state

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/terraform"
)

// The reasons for which Read refuses a file. None of them may be taken for a state with no resources.
var (
	ErrEmpty     = errors.New("the file is empty")
	ErrEncrypted = errors.New("the state is encrypted")
	ErrNotState  = errors.New("not a Terraform state")
	ErrVersion   = errors.New("unknown state version")
	ErrTooLarge  = fmt.Errorf("the state is over the limit of %d MiB", terraform.MaxSize>>20)
	ErrTooDeep   = fmt.Errorf("the state nests deeper than the limit of %d", terraform.MaxNesting)
)

// State is the managed AWS instances of one state version.
type State struct {
	Serial    int64
	Lineage   string
	Instances []Instance
	// Others are its data sources and other providers' resources, to which code may refer.
	// They have no Attributes, and state v3 gives none of them.
	Others []Instance
}

// Instance is one instance of a resource or a data source.
type Instance struct {
	// Address is as Terraform prints it, so a deposed object's ends in " (deposed object KEY)".
	Address string
	Type    string
	// Provider is the same for the instances of one provider configuration. The output of
	// terraform show -json does not tell aliases apart.
	Provider string
	Deposed  bool
	// SchemaVersion is that of its type, in the provider that last wrote it.
	SchemaVersion int64
	// Account and Region are those of its resource identity, which recent providers record.
	Account, Region string
	// Attributes are its short plain values. Left out are those that are empty or marked sensitive,
	// and the entries of maps other than tags and tags_all.
	Attributes []Attribute
	// Values is the JSON object of all its attributes, secrets among them, so it must not be stored.
	// State v3 has none. Sensitive lists the paths that are marked so, dotted and without list indexes.
	// The empty path stands for the whole instance.
	Values    string
	Sensitive []string
}

// Read reads state v4, v3 or the output of terraform show -json, as a stream.
func Read(in io.Reader) (*State, error) { return ReadWith(in, nil) }

// ReadWith is Read for a state that OpenTofu may have encrypted. The keys may be nil.
func ReadWith(in io.Reader, keys Keys) (*State, error) {
	p := &parser{dec: jsontext.NewDecoder(terraform.JSON(in), lenient...), names: map[string]string{}}
	found := p.document()
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(p.err, input.ErrTooLarge):
		return nil, ErrTooLarge
	case errors.Is(p.err, input.ErrTooDeep):
		return nil, ErrTooDeep
	case errors.Is(p.err, io.EOF):
		return nil, ErrEmpty
	case errors.As(p.err, &syntax) && errors.Is(p.err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%w: it is cut short at byte %d", ErrNotState, syntax.ByteOffset)
	case errors.As(p.err, &syntax):
		return nil, fmt.Errorf("%w: invalid JSON at byte %d", ErrNotState, syntax.ByteOffset)
	case p.err != nil:
		return nil, p.err
	}
	if found.encrypted {
		text, err := found.envelope.decrypt(keys)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrEncrypted, err)
		}
		return Read(bytes.NewReader(text))
	}
	if err := found.check(len(p.state.Instances)); err != nil {
		return nil, err
	}
	return &p.state, nil
}

// layout is what a document's top level says of its format.
type layout struct {
	version, formatVersion     string
	resources, modules, values bool
	encrypted, plan, backend   bool
	envelope                   envelope
}

func (p *parser) document() layout {
	var l layout
	p.object(func(name string) {
		switch name {
		case "version":
			l.version = p.text()
		case "format_version":
			l.formatVersion = p.text()
		case "serial":
			p.state.Serial = p.integer()
		case "lineage":
			p.state.Lineage = p.text()
		case "resources":
			l.resources = true
			p.array(p.resourceV4)
		case "modules":
			l.modules = true
			p.array(p.moduleV3)
		case "values":
			l.values = true
			p.member("root_module", p.shownModule)
		case "encrypted_data":
			l.encrypted, l.envelope.data = true, p.text()
		case "encryption_version":
			l.envelope.version = p.text()
		case "meta":
			l.envelope.meta = p.raw()
		default:
			l.encrypted = l.encrypted || name == "sops"
			l.plan = l.plan || name == "planned_values" || name == "resource_changes"
			l.backend = l.backend || name == "backend"
			p.skip()
		}
	})
	p.end()
	return l
}

func (l layout) check(instances int) error {
	switch {
	case l.plan:
		return fmt.Errorf("%w: it is a plan; give the output of `terraform state pull`", ErrNotState)
	case l.backend && instances == 0:
		return fmt.Errorf("%w: it only says where the backend is; give the output of `terraform state pull`", ErrNotState)
	case l.formatVersion != "":
		return l.checkShown()
	case l.version == "4" && l.resources:
		return nil
	case (l.version == "1" || l.version == "2" || l.version == "3") && l.modules: // one layout
		return nil
	case l.version != "" && l.version != "4" && (l.resources || l.modules):
		return fmt.Errorf("%w %.20q: give the output of `terraform show -json` instead", ErrVersion, l.version)
	}
	return fmt.Errorf("%w: it has no version with a list of resources", ErrNotState)
}

func (l layout) checkShown() error {
	switch {
	case !terraform.KnownFormat(l.formatVersion):
		return fmt.Errorf("%w: format_version %.20q", ErrVersion, l.formatVersion)
	case !l.values:
		return fmt.Errorf("%w: it has no values, as when `terraform show -json` finds no state; give the output of `terraform state pull`", ErrNotState)
	}
	return nil
}
