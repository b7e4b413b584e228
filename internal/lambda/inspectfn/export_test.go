package inspectfn

import (
	"context"

	"github.com/driftledger/driftledger/internal/app/inspecting"
	"github.com/driftledger/driftledger/internal/lambda"
)

// NewReadingWith is New with a stand-in for reading through the provider.
func NewReadingWith(read func(state string, addresses []string) error) func(*lambda.Runtime) (Handler, error) {
	return func(rt *lambda.Runtime) (Handler, error) {
		h, err := newHandler(rt)
		if err != nil {
			return nil, err
		}
		h.read = func(_ inspecting.Reader, _ context.Context, s *inspecting.State, addresses []string) (inspecting.Inspection, error) {
			return inspecting.Inspection{}, read(s.Version.Name, addresses)
		}
		return h.handle, nil
	}
}
