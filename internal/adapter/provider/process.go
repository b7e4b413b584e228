package provider

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// startTimeout allows for a program of over a gigabyte that is not in the page cache.
const startTimeout = time.Minute

// handshake is what Terraform and its providers tell each other by. Version 5 is the AWS provider's.
var handshake = plugin.HandshakeConfig{
	ProtocolVersion:  5,
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// process is one running copy of the provider.
type process struct {
	conn *grpc.ClientConn
	log  *listener
	// stop kills it, and removes its socket. The provider holds nothing that needs a graceful end.
	stop func()
}

// start runs the provider until stop is called or the context ends.
func (e Executable) start(ctx context.Context) (*process, error) {
	path, err := filepath.Abs(e.Path) // or a bare name would be looked for on PATH
	if err != nil {
		return nil, err
	}
	sockets, err := os.MkdirTemp("", "driftledger-")
	if err != nil {
		return nil, err
	}
	running, kill := context.WithCancel(ctx)
	cmd := exec.CommandContext(running, path)
	cmd.Env = append(withLog(e.Env), plugin.EnvUnixSocketDir+"="+sockets)
	confine(cmd)
	log := &listener{hearings: map[string]*hearing{}}
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: handshake, Plugins: plugin.PluginSet{}, AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Cmd: cmd, SkipHostEnv: true, AutoMTLS: true, StartTimeout: startTimeout, Logger: hclog.NewNullLogger(), Stderr: log,
	})
	stop := func() {
		kill()
		client.Kill()
		_ = os.RemoveAll(sockets) // at worst an empty socket stays among the temporary files
	}
	// A wrapper that hangs may have children that hold its output open, which the client would wait for.
	overdue := time.AfterFunc(startTimeout, kill)
	protocol, err := client.Client()
	overdue.Stop()
	connected, ok := protocol.(*plugin.GRPCClient)
	if err != nil || !ok {
		stop()
		if _, refused := errors.AsType[*os.PathError](err); refused {
			return nil, fmt.Errorf("run the provider: %w", err)
		}
		return nil, fmt.Errorf("%s did not answer as the Terraform AWS provider does", e.Path)
	}
	return &process{conn: connected.Conn, log: log, stop: stop}, nil
}
