package standin

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
)

type motoServer struct {
	Cloud
	// dynamo is held for each DynamoDB request: moto's transactions are atomic only one at a time.
	dynamo sync.Mutex
	// stop, while it is held, also keeps the server's tether from being collected, and so closed.
	stop func() error
}

// sharedMoto lasts as long as the test process, as it takes seconds to start.
var sharedMoto = sync.OnceValues(startMoto)

// Moto gives moto, started from moto_server on PATH. It is slow, and the nearer to AWS in what it refuses.
func Moto(t testing.TB) *Cloud {
	t.Helper()
	m, err := sharedMoto()
	if err != nil {
		t.Fatalf("start moto: %v", err)
	}
	return m.endpoint(t)
}

// OwnMoto gives a moto that no other test shares, for a test that cannot choose its resources' names.
func OwnMoto(t testing.TB) *Cloud {
	t.Helper()
	m, err := startMoto()
	if err != nil {
		t.Fatalf("start moto: %v", err)
	}
	t.Cleanup(func() {
		if err := m.stop(); err != nil {
			t.Errorf("stop moto: %v", err)
		}
	})
	return m.endpoint(t)
}

func (m *motoServer) endpoint(t testing.TB) *Cloud {
	t.Helper()
	return m.Through(t, func(call Call, send Send) Reply {
		if call.Service == "dynamodb" {
			m.dynamo.Lock()
			defer m.dynamo.Unlock()
		}
		return send(call)
	})
}

func startMoto() (*motoServer, error) {
	address, err := FreeAddress()
	if err != nil {
		return nil, err
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	m := &motoServer{Cloud: Cloud{URL: "http://" + address}}
	m.stop, err = Serve(address, m.Env(), nil, "moto_server", "--host", host, "--port", port)
	if err != nil {
		return nil, err
	}
	reply, err := client.Post(m.URL+"/moto-api/config", "application/json", strings.NewReader(`{"lambda":{"use_docker":false}}`))
	if err != nil {
		return nil, err
	}
	if err := reply.Body.Close(); err != nil {
		return nil, err
	}
	if reply.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("turn Docker off: %s", reply.Status)
	}
	return m, nil
}
