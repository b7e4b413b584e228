package provider

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server" // registers the protocol's messages, whose Go types are internal
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/redact"
)

// method is a call of the protocol. Those that alter a resource are not among them.
type method struct{ name, messages string }

var (
	getMetadata  = method{"GetMetadata", "GetMetadata"}
	getSchema    = method{"GetSchema", "GetProviderSchema"}
	configure    = method{"Configure", "Configure"}
	upgradeState = method{"UpgradeResourceState", "UpgradeResourceState"}
	readResource = method{"ReadResource", "ReadResource"}
	planChange   = method{"PlanResourceChange", "PlanResourceChange"}
)

// message makes an empty "Request" or "Response" of the method.
func (m method) message(kind string) proto.Message {
	typ, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("tfplugin5." + m.messages + "." + kind))
	if err != nil {
		panic(err) // the blank import has them all
	}
	return typ.New().Interface()
}

// request and response have the fields that the methods use, under the names of the messages' JSON form.
type request struct {
	TypeName         string  `json:"typeName,omitzero"`
	Version          int64   `json:"version,omitzero"`
	RawState         encoded `json:"rawState,omitzero"`
	CurrentState     encoded `json:"currentState,omitzero"`
	PriorState       encoded `json:"priorState,omitzero"`
	ProposedNewState encoded `json:"proposedNewState,omitzero"`
	Config           encoded `json:"config,omitzero"`
}

type response struct {
	Diagnostics     []diagnostic `json:"diagnostics"`
	UpgradedState   encoded      `json:"upgradedState"`
	NewState        encoded      `json:"newState"`
	PlannedState    encoded      `json:"plannedState"`
	RequiresReplace []struct {
		Steps []struct {
			Name string `json:"attributeName"`
		} `json:"steps"`
	} `json:"requiresReplace"`
}

// encoded is a resource's value in one of the protocol's two encodings.
type encoded struct {
	Msgpack []byte `json:"msgpack,omitzero"`
	JSON    []byte `json:"json,omitzero"`
}

type diagnostic struct {
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Detail   string `json:"detail"`
}

// maxComplaint is the length, in characters, to which the provider's error is cut.
const maxComplaint = 400

// err gives the provider's first error, redacted. A warning is none.
func (r response) err() error {
	for _, d := range r.Diagnostics {
		if d.Severity == "ERROR" {
			complaint := strings.TrimSuffix(d.Summary+": "+d.Detail, ": ")
			return errors.New(text.OneLine(redact.Line(complaint), maxComplaint))
		}
	}
	return nil
}

func (p *process) invoke(ctx context.Context, m method, in, out proto.Message) error {
	return p.conn.Invoke(ctx, "/tfplugin5.Provider/"+m.name, in, out)
}

// call fails with a gRPC status if the provider did not answer. What it thinks of the request is in the response.
func (p *process) call(ctx context.Context, m method, r request) (response, error) {
	in, out := m.message("Request"), m.message("Response")
	body, err := json.Marshal(r)
	if err == nil {
		err = protojson.Unmarshal(body, in)
	}
	if err != nil {
		return response{}, fmt.Errorf("write a request to %s: %w", m.name, err)
	}
	if err := p.invoke(ctx, m, in, out); err != nil {
		return response{}, err
	}
	return decode[response](out)
}

// decode reads a message into a struct of our own, by way of its JSON form.
func decode[T any](message proto.Message) (T, error) {
	var value T
	body, err := protojson.Marshal(message)
	if err == nil {
		err = json.Unmarshal(body, &value)
	}
	return value, err
}
