package provider

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/driftledger/driftledger/internal/inspect"
)

const (
	// aliveTimeout is how long a provider has to show that it is not hung, once a request has timed out.
	aliveTimeout = 5 * time.Second
	// maxTimeouts is how many requests may time out with no read done in between, before the rest are given up.
	maxTimeouts = 8
)

var errCrashed = errors.New("the provider crashed")

// session is the provider under one configuration. It starts a process when it needs one, also after a crash.
type session struct {
	executable Executable
	life       context.Context // of its processes, which outlast any one request
	settings   cty.Value

	// turn is shared by requests, and held alone by one that is tried again after a crash or a refusal.
	turn     sync.RWMutex
	timeouts atomic.Int32

	mu      sync.Mutex
	process *process
	refusal error // why a process could not be started or configured, which trying again would not mend
}

// Open gives the provider with its own block set to some settings. The session is safe for concurrent use.
func (e Executable) Open(ctx context.Context, settings cty.Value) inspect.Session {
	return &session{executable: e, life: ctx, settings: settings}
}

func (s *session) Close() {
	s.mu.Lock()
	p := s.process
	s.mu.Unlock()
	s.discard(p)
}

func (s *session) Upgrade(ctx context.Context, t inspect.Type, version int64, attributes string) (cty.Value, error) {
	r, err := s.call(ctx, upgradeState, request{TypeName: t.Name, Version: version, RawState: encoded{JSON: []byte(attributes)}})
	if err != nil {
		return cty.NilVal, err
	}
	return msgpack.Unmarshal(r.UpgradedState.Msgpack, t.Type())
}

func (s *session) Read(ctx context.Context, t inspect.Type, stored cty.Value) (cty.Value, error) {
	current, err := encode(stored, t.Type())
	if err != nil {
		return cty.NilVal, err
	}
	r, err := s.call(ctx, readResource, request{TypeName: t.Name, CurrentState: current})
	if err != nil {
		return cty.NilVal, err
	}
	s.timeouts.Store(0)
	return msgpack.Unmarshal(r.NewState.Msgpack, t.Type())
}

func (s *session) Plan(ctx context.Context, t inspect.Type, live, config cty.Value) (inspect.Planned, error) {
	typ := t.Type()
	prior, priorErr := encode(live, typ)
	proposed, proposedErr := encode(t.Propose(live, config), typ)
	written, writtenErr := encode(config, typ)
	if err := errors.Join(priorErr, proposedErr, writtenErr); err != nil {
		return inspect.Planned{}, err
	}
	r, err := s.call(ctx, planChange, request{TypeName: t.Name, PriorState: prior, ProposedNewState: proposed, Config: written})
	if err != nil {
		return inspect.Planned{}, err
	}
	var planned inspect.Planned
	for _, path := range r.RequiresReplace {
		if len(path.Steps) > 0 {
			planned.Replacing = append(planned.Replacing, path.Steps[0].Name)
		}
	}
	planned.Value, err = msgpack.Unmarshal(r.PlannedState.Msgpack, typ)
	return planned, err
}

func encode(value cty.Value, typ cty.Type) (encoded, error) {
	body, err := msgpack.Marshal(value, typ)
	return encoded{Msgpack: body}, err
}

// call makes a request. A crash takes all the requests in hand with it, and a refusal casts doubt on all those of its type.
// So each is tried again alone, and only the cause fails.
func (s *session) call(ctx context.Context, m method, r request) (response, error) {
	s.turn.RLock()
	reply, err := s.try(ctx, m, r)
	s.turn.RUnlock()
	if _, refused := errors.AsType[refusedError](err); refused || errors.Is(err, errCrashed) {
		s.turn.Lock()
		reply, err = s.try(ctx, m, r)
		s.turn.Unlock()
	}
	if err != nil {
		return reply, err
	}
	return reply, reply.err()
}

func (s *session) try(ctx context.Context, m method, r request) (response, error) {
	if s.timeouts.Load() >= maxTimeouts {
		return response{}, fmt.Errorf("it was not tried, since %d others in a row had timed out", maxTimeouts)
	}
	p, err := s.running()
	if err != nil {
		return response{}, err
	}
	timed, cancel := context.WithTimeout(ctx, s.executable.Timeout)
	defer cancel()
	var reply response
	if m == readResource {
		reply, err = p.read(timed, r)
	} else {
		reply, err = p.call(timed, m, r)
	}
	switch code := status.Code(err); {
	case err == nil, ctx.Err() != nil:
		return reply, ctx.Err()
	case timed.Err() != nil, code == codes.DeadlineExceeded:
		s.timeouts.Add(1)
		if !p.alive(ctx) {
			s.discard(p)
		}
		return reply, fmt.Errorf("no answer came within %s", s.executable.Timeout)
	case code == codes.Unavailable, code == codes.Canceled:
		s.discard(p)
		return reply, errCrashed
	}
	return reply, err
}

// alive tells a provider that waits for AWS from one that hangs. An old provider's "unimplemented" is an answer too.
func (p *process) alive(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, aliveTimeout)
	defer cancel()
	err := p.invoke(ctx, getMetadata, getMetadata.message("Request"), getMetadata.message("Response"))
	return err == nil || status.Code(err) == codes.Unimplemented
}

func (s *session) running() (*process, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process == nil && s.refusal == nil {
		s.process, s.refusal = s.startConfigured()
	}
	return s.process, s.refusal
}

func (s *session) startConfigured() (*process, error) {
	settings, err := encode(s.settings, s.settings.Type())
	if err != nil {
		return nil, err
	}
	p, err := s.executable.start(s.life)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(s.life, max(s.executable.Timeout, startTimeout/2))
	defer cancel()
	reply, err := p.call(ctx, configure, request{Config: settings})
	if err == nil {
		err = reply.err()
	}
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("%w: %w", inspect.ErrConfigure, err)
	}
	return p, nil
}

// discard stops a process, unless another request has already done so.
func (s *session) discard(p *process) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p != nil && s.process == p {
		p.stop()
		s.process = nil
	}
}
