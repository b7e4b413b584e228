package main

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
)

const (
	probeProcesses = 2
	maxCrashes     = 10 // for one type, after which the rest of it is left to the schema

	// A plan's cost grows with the type's arguments at any depth, whether the code sets them or not.
	largeType = 1000 // only its top level is probed
	hugeType  = 5000 // it is left to the schema: each plan takes a second
)

// probeArguments lists each type's arguments, with what the schema does not say of them: defaults, what
// becomes of an omitted block, and forced replacement. It learns that by having the provider plan
// changes to made-up resources. Whatever the provider asks of AWS is refused on loopback.
func probeArguments(executable string, settings body, schemas map[string]resourceSchema) (map[string][]*argument, error) {
	stub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Amzn-Errortype", "ResourceNotFoundException") // some plans look for the resource, and accept only this
		w.WriteHeader(http.StatusBadRequest)
	}))
	defer stub.Close()

	arguments := map[string][]*argument{}
	queue := make(chan string, len(schemas))
	for _, typ := range slices.Sorted(maps.Keys(schemas)) {
		arguments[typ] = schemas[typ].arguments()
		queue <- typ
	}
	close(queue)

	var wg sync.WaitGroup
	errs := make([]error, probeProcesses)
	for i := range errs {
		wg.Go(func() {
			client := &pluginClient{executable: executable, settings: settings, stub: stub.URL}
			defer client.stop()
			for typ := range queue {
				if err := probeType(client, typ, schemas[typ].Block, arguments[typ]); err != nil {
					errs[i] = fmt.Errorf("probe %s: %w", typ, err)
					return
				}
			}
		})
	}
	wg.Wait()
	return arguments, errors.Join(errs...)
}

// prober probes one type.
type prober struct {
	client *pluginClient
	typ    string
	root   *node

	created map[string]planned // by the encoded code
	crashes int
	err     error // the first failure that is not the fault of a made-up value
}

func probeType(client *pluginClient, typ string, schema body, all []*argument) error {
	depth, size := listedDepth(all), len(argumentFields(all, "", math.MaxInt))
	switch {
	case size > hugeType:
		return nil
	case size > largeType:
		depth = 1
	}
	root := newNode(&argument{form: blockForm, inner: all}, nil, nil, schema.objectType(), &schema)
	p := &prober{client: client, typ: typ, root: root, created: map[string]planned{}}
	p.learnShape(root, depth)
	p.plant(root)
	p.complete()
	p.probeInside(root, depth)
	return p.err
}

// plant has all code set the arguments that have one seed.
func (p *prober) plant(n *node) {
	n.always = n.always || len(seeds[p.typ][n.dotted()]) == 1
	for _, child := range n.children {
		p.plant(child)
	}
}

// complete looks for one optional argument to set in all code, if the required ones are not enough for a plan.
func (p *prober) complete() {
	plans := func() bool {
		_, ok := p.create(p.root.element(nil, p.fill))
		return ok
	}
	if plans() {
		return
	}
	for _, n := range p.root.children {
		if n.always || n.writeOnly {
			continue
		}
		n.always = true
		if plans() {
			return
		}
		n.always = false
	}
}

func (p *prober) fill(n *node) cty.Value {
	if seed := seeds[p.typ][n.dotted()]; len(seed) == 1 {
		return holding(n.typ, seed[0])
	}
	return p.firstSample(n)
}

func (p *prober) probeInside(parent *node, depth int) {
	if depth == 0 {
		return
	}
	for _, n := range parent.children {
		switch {
		case n.writeOnly: // no plan shows it
		case n.isBlock():
			if !p.probe(n, p.blockSamples(n, true)) {
				p.probe(n, p.blockSamples(n, false))
			}
			p.probeInside(n, depth-1)
			n.reconcile()
		default:
			p.probe(n, p.plainSamples(n))
		}
	}
}

// probe reports whether it learned anything.
func (p *prober) probe(n *node, samples []cty.Value) bool {
	t, ok := p.try(n, samples, !n.required)
	if !ok && n.always && !n.required {
		t, ok = p.try(n, samples, false)
	}
	if ok && n.omitted != kept && n.isAloneInSet() && t.omission() == kept {
		t.omissions = nil // the SDK overlooks a set's element that has become empty
	}
	return ok && n.conclude(t, n.isBlock())
}

// validate returns the provider's complaints about code.
func (p *prober) validate(code cty.Value) []string {
	resp, _ := p.call("ValidateResourceTypeConfig", request{Config: encode(code, p.root.typ)})
	return resp.errors()
}

// create plans a new resource. The arguments of one block all start from the same one.
func (p *prober) create(code cty.Value) (planned, bool) {
	key := string(encode(code, p.root.typ).Msgpack)
	result, done := p.created[key]
	if !done {
		result, _ = p.plan(cty.NullVal(p.root.typ), code)
		p.created[key] = result
	}
	return result, result.value.Type() != cty.NilType
}

// plan reports false if the provider refuses.
func (p *prober) plan(state, code cty.Value) (planned, bool) {
	typ, proposed := p.root.typ, code
	if !state.IsNull() {
		proposed = p.root.schema.propose(state, code)
	}
	resp, ok := p.call("PlanResourceChange", request{
		PriorState: encode(state, typ), ProposedNewState: encode(proposed, typ), Config: encode(code, typ),
	})
	if !ok || len(resp.errors()) > 0 {
		return planned{}, false
	}
	value, err := msgpack.Unmarshal(resp.PlannedState.Msgpack, typ)
	if err != nil {
		p.err = fmt.Errorf("decode a plan: %w", err)
		return planned{}, false
	}
	result := planned{value: value, state: applied(value, resp.LegacyTypeSystem)}
	for _, path := range resp.RequiresReplace {
		result.replace = append(result.replace, path.names())
	}
	return result, true
}

func (p *prober) call(method string, req request) (response, bool) {
	if p.err != nil || p.crashes >= maxCrashes {
		return response{}, false
	}
	req.TypeName = p.typ
	resp, err := p.client.call(method, req)
	if errors.Is(err, errCrashed) {
		p.crashes++
	} else {
		p.err = err
	}
	return resp, err == nil
}
