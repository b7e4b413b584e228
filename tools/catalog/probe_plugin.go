package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server" // registers the protocol's messages
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

const (
	probeRegion = "eu-north-1" // no argument has it as a fixed default
	callTimeout = time.Minute
)

// errCrashed means that the provider died of a request, as it does of some made-up values.
var errCrashed = errors.New("the provider crashed")

// pluginClient talks to one process of the provider, which it starts when there is none.
type pluginClient struct {
	executable string
	settings   body   // the schema of the provider's own block
	stub       string // the loopback URL that gets every request meant for AWS

	process *plugin.Client
	conn    *grpc.ClientConn
}

// request and response have the fields of the protocol's messages that probing uses, under their JSON names.
type request struct {
	TypeName         string        `json:"typeName,omitempty"`
	Config           *dynamicValue `json:"config,omitempty"`
	PriorState       *dynamicValue `json:"priorState,omitempty"`
	ProposedNewState *dynamicValue `json:"proposedNewState,omitempty"`
}

type response struct {
	Diagnostics      []diagnostic
	PlannedState     dynamicValue
	RequiresReplace  []attributePath
	LegacyTypeSystem bool // the type is written with the SDK, and not the framework
}

type dynamicValue struct {
	Msgpack []byte `json:"msgpack"`
}

type diagnostic struct {
	Severity, Summary, Detail string
	Attribute                 attributePath
}

type attributePath struct {
	Steps []struct{ AttributeName string }
}

// names leaves out the indexes.
func (p attributePath) names() []string {
	var names []string
	for _, step := range p.Steps {
		if step.AttributeName != "" {
			names = append(names, step.AttributeName)
		}
	}
	return names
}

// errors leaves out the warnings. Each is a dotted name, a colon and the provider's words.
func (r response) errors() []string {
	var all []string
	for _, d := range r.Diagnostics {
		if d.Severity == "ERROR" {
			all = append(all, strings.Join(d.Attribute.names(), ".")+": "+d.Summary+": "+d.Detail)
		}
	}
	return all
}

func encode(v cty.Value, typ cty.Type) *dynamicValue {
	data, err := msgpack.Marshal(v, typ)
	if err != nil {
		panic(err) // every value is built from its type
	}
	return &dynamicValue{data}
}

// call invokes a method of the protocol.
func (c *pluginClient) call(method string, req request) (response, error) {
	if c.process == nil {
		if err := c.start(); err != nil {
			return response{}, fmt.Errorf("start the provider: %s", err.Error()) // never errCrashed: no probe is to blame
		}
	}
	requestType, err1 := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("tfplugin5." + method + ".Request"))
	responseType, err2 := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("tfplugin5." + method + ".Response"))
	text, err3 := json.Marshal(req)
	if err := errors.Join(err1, err2, err3); err != nil {
		return response{}, err
	}
	in, out := requestType.New().Interface(), responseType.New().Interface()
	if err := protojson.Unmarshal(text, in); err != nil {
		return response{}, err
	}

	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	err := c.conn.Invoke(ctx, "/tfplugin5.Provider/"+method, in, out)
	switch status.Code(err) {
	case codes.OK:
	case codes.Unavailable:
		c.stop()
		return response{}, errCrashed
	default:
		return response{}, fmt.Errorf("%s: %w", method, err)
	}

	text, err = protojson.Marshal(out)
	if err != nil {
		return response{}, err
	}
	var resp response
	err = json.Unmarshal(text, &resp)
	return resp, err
}

func (c *pluginClient) start() error {
	cmd := exec.Command(c.executable)
	cmd.Env = []string{
		"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=/dev/null", "AWS_SHARED_CREDENTIALS_FILE=/dev/null",
		"AWS_ENDPOINT_URL=" + c.stub, "HTTP_PROXY=" + c.stub, "HTTPS_PROXY=" + c.stub, "NO_PROXY=127.0.0.1",
		"CHECKPOINT_DISABLE=1", "TF_LOG_SDK=off", "TF_LOG_PROVIDER_AWS=off", "GOGC=400", "GOMAXPROCS=1",
	}
	c.process = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			ProtocolVersion:  5,
			MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
			MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		},
		Plugins:          plugin.PluginSet{},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Cmd:              cmd,
		SkipHostEnv:      true,
		Logger:           hclog.NewNullLogger(),
	})
	client, err := c.process.Client()
	if err != nil {
		return err
	}
	c.conn = client.(*plugin.GRPCClient).Conn

	typ := c.settings.objectType()
	config := object(typ, &c.settings, map[string]cty.Value{
		"region":                      cty.StringVal(probeRegion),
		"max_retries":                 cty.NumberIntVal(1),
		"skip_credentials_validation": cty.True,
		"skip_requesting_account_id":  cty.True,
		"skip_region_validation":      cty.True,
		"skip_metadata_api_check":     cty.StringVal("true"),
	})
	resp, err := c.call("Configure", request{Config: encode(config, typ)})
	if err == nil && len(resp.errors()) > 0 {
		return errors.New(resp.errors()[0])
	}
	return err
}

func (c *pluginClient) stop() {
	if c.process != nil {
		c.process.Kill()
		c.process = nil
	}
}
