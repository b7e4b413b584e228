// Package inspect reads the live values of a state's instances through the Terraform provider, and has it plan
// for each. It has no code for any one type.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/schema"
)

// Provider is the Terraform AWS provider.
type Provider interface {
	// Schemas gives the schemas of those of some types that it has.
	Schemas(ctx context.Context, types []string) (schema.Provider, error)
	// Open gives the provider with its own block set to some settings, for as long as the context lasts.
	Open(ctx context.Context, settings cty.Value) Session
}

// Session is a configured provider. It is safe for concurrent use.
type Session interface {
	// Upgrade reads an instance's attributes, as a state of some schema version has them.
	Upgrade(ctx context.Context, t Type, version int64, attributes string) (cty.Value, error)
	// Read gives what AWS now has, which is null if the resource is gone.
	Read(ctx context.Context, t Type, stored cty.Value) (cty.Value, error)
	Plan(ctx context.Context, t Type, live, config cty.Value) (Planned, error)
	Close()
}

// Type is a resource type, with its schema.
type Type struct {
	Name string
	schema.Resource
}

// Planned is the value that an apply would leave, and the arguments that it can change only by replacing the resource.
type Planned struct {
	Value     cty.Value
	Replacing []string
}

// Outcome is how an instance compares with AWS.
type Outcome string

// The outcomes.
const (
	Same      Outcome = "same"
	Differs   Outcome = "differs"
	Gone      Outcome = "gone"
	Unchecked Outcome = "unchecked"
)

// Result is a line of `inspect`.
type Result struct {
	Address string               `json:"address"`
	Outcome Outcome              `json:"result"`
	Edits   []finding.Difference `json:"edits"`
	// Unapplied is what the code would change of values that AWS and the state agree on, with no sign that those drifted.
	Unapplied []finding.Difference `json:"unapplied,omitempty"`
	// Reason says why it is unchecked, or why it is not known what the next apply will do.
	Reason string `json:"reason,omitempty"`
	// Failed means that it is unchecked though it could be read: the read did not work, or was past the limit.
	Failed bool `json:"failed,omitzero"`

	observation *plan.Observation
	fault       error
}

// ErrConfigure means that the provider refused its own settings, as it does with no credentials, or with another account's.
var ErrConfigure = errors.New("configure the provider")

// NoneStarted reports whether reads were tried, and the provider could be configured for none of them.
func NoneStarted(results []Result) bool {
	refused := func(r Result) bool { return errors.Is(r.fault, ErrConfigure) }
	started := func(r Result) bool { return r.Outcome != Unchecked || r.Failed && !refused(r) }
	return slices.ContainsFunc(results, refused) && !slices.ContainsFunc(results, started)
}

// SetApartUnapplied takes out of the edits those that the state has too. It is for an instance that is not known to have drifted.
func (r *Result) SetApartUnapplied() {
	all := r.Edits
	r.Edits = nil
	for _, d := range all {
		if d.InState {
			r.Unapplied = append(r.Unapplied, d)
		} else {
			r.Edits = append(r.Edits, d)
		}
	}
	if r.Outcome == Differs && len(r.Edits) == 0 {
		r.Outcome = Same
	}
}

// Batch is the results for some instances, and the reading that they make together.
type Batch struct {
	Results []Result
	Reading plan.Plan
}

const (
	// batchSize bounds a reading, which has one time for all its instances, though a whole stays with its parts.
	batchSize = 50
	// readers is how many instances are in hand at once.
	readers = 4
)

// Inspector reads instances.
type Inspector struct {
	Provider Provider
	// Role, if set, is the name of the role to assume in each instance's account, after any path.
	Role string
	// PerSecond bounds how many instances are read in a second, and MaxReads how many in all.
	PerSecond rate.Limit
	MaxReads  int
	Now       func() time.Time
	// Progress, if set, is called for each instance that is done. It may be called concurrently.
	Progress func()
}

// Inspect reads some of a stack's instances. A read that fails is a result. An error means that none can be read:
// the provider does not run, or is older than the state. A caller that stops early leaves the rest unread.
func (in Inspector) Inspect(ctx context.Context, stack *Stack, addresses []string) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		r, err := in.begin(ctx, stack)
		if err != nil {
			yield(Batch{}, err)
			return
		}
		defer r.closeSession()
		for instances := range r.batches(addresses) {
			batch, err := r.readBatch(ctx, instances)
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// run is one call of Inspect. It has one session open at a time, since each takes some 400 MB.
type run struct {
	Inspector
	stack   *Stack
	schemas schema.Provider
	limiter *rate.Limiter
	reads   int

	session  Session
	settings string // of the session
}

// task is an instance to read, with the JSON of the provider's own block to read it under.
type task struct {
	*instance
	settings string
}

func bySettings(a, b task) int { return strings.Compare(a.settings, b.settings) }

func (in Inspector) begin(ctx context.Context, stack *Stack) (*run, error) {
	schemas, err := in.Provider.Schemas(ctx, stack.types())
	if err != nil {
		return nil, err
	}
	if err := stack.checkNotNewer(schemas); err != nil {
		return nil, err
	}
	return &run{Inspector: in, stack: stack, schemas: schemas, limiter: rate.NewLimiter(in.PerSecond, 1)}, nil
}

// batches shares the instances out, with those of one provider configuration together.
func (r *run) batches(addresses []string) iter.Seq[[]task] {
	var families [][]task
	for _, instances := range r.stack.families(addresses) {
		family := make([]task, len(instances))
		for n, i := range instances {
			family[n] = task{i, r.settingsOf(i)}
		}
		families = append(families, family)
	}
	slices.SortStableFunc(families, func(a, b []task) int { return bySettings(a[0], b[0]) })
	return func(yield func([]task) bool) {
		var batch []task
		for n, family := range families {
			batch = append(batch, family...)
			if len(batch) < batchSize && n+1 < len(families) {
				continue
			}
			if !yield(batch) {
				return
			}
			batch = nil
		}
	}
}

func (r *run) readBatch(ctx context.Context, tasks []task) (Batch, error) {
	// A call that comes after this time counts for more than the reading, even if the provider has seen it.
	began, results := r.Now(), make([]Result, len(tasks))
	done := func(n int, result Result) {
		results[n] = result
		if r.Progress != nil {
			r.Progress()
		}
	}
	var inHand errgroup.Group // none fails: a read's error is its result
	inHand.SetLimit(readers)
	slices.SortStableFunc(tasks, bySettings)
	for n, t := range tasks {
		if reason := r.whyNotRead(t.instance); reason != "" {
			done(n, Result{Address: t.Address, Outcome: Unchecked, Reason: reason})
			continue
		}
		if err := r.awaitTurn(ctx); err != nil {
			done(n, failed(t.instance, err))
			continue
		}
		if t.settings != r.settings {
			_ = inHand.Wait()
			if err := r.openSession(ctx, t.settings); err != nil {
				return Batch{}, err
			}
		}
		inHand.Go(func() error {
			done(n, r.read(ctx, t.instance))
			return nil
		})
	}
	_ = inHand.Wait()

	observations := map[string]*plan.Observation{}
	for _, result := range results {
		if result.observation != nil {
			observations[result.Address] = result.observation
		}
	}
	return Batch{Results: results, Reading: plan.NewReading(r.stack.name, began, observations)}, ctx.Err()
}

// awaitTurn keeps the reads within their bounds.
func (r *run) awaitTurn(ctx context.Context) error {
	if r.reads == r.MaxReads {
		return errors.New("it is past the limit of " + text.Count(r.MaxReads, "read"))
	}
	r.reads++
	return r.limiter.Wait(ctx)
}

func (r *run) openSession(ctx context.Context, settings string) error {
	r.closeSession()
	config, err := r.schemas.Settings.Config(settings)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrConfigure, err)
	}
	r.session, r.settings = r.Provider.Open(ctx, config), settings
	return nil
}

func (r *run) closeSession() {
	if r.session != nil {
		r.session.Close()
	}
	r.session, r.settings = nil, ""
}
