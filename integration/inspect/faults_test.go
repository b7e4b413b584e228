//go:build integration

package inspect_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/driftledger/driftledger/internal/inspect"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

const (
	groups = "aws_cloudwatch_log_group.app"
	// victim is the one of the groups whose reading meets a fault.
	victim = groups + `["retagged"]`
)

// faults hinders readings of the edited estate. Each result must then be unchecked, or else what it truly is.
func (e *estate) faults(t *testing.T, truth results) {
	// failing runs an inspection, and gives the addresses that it could not read.
	failing := func(t *testing.T, i *inspection) []string {
		t.Helper()
		found := i.results(t)
		for address, got := range found {
			if got.Failed && got.Outcome == inspect.Unchecked && len(got.Edits) == 0 {
				continue
			}
			if !reflect.DeepEqual(got, truth[address]) {
				t.Errorf("%s: got %+v\nwant it unchecked, or %+v", address, got, truth[address])
			}
		}
		return found.unchecked()
	}
	onlyFailing := func(t *testing.T, i *inspection, want ...string) {
		t.Helper()
		if got := failing(t, i); !slices.Equal(got, want) {
			t.Errorf("want %v unchecked, got %v", want, got)
		}
	}

	// Each round denies the operations that no earlier one has, so every step of every type's reading is denied once.
	t.Run("each call denied", func(t *testing.T) {
		allowed, left := map[string]bool{"sts GetCallerIdentity": true, "iam GetUser": true}, slices.Collect(maps.Keys(truth))
		for len(left) > 0 {
			var denied sync.Map
			left = failing(t, e.inspection(t, func(call standin.Call, send standin.Send) standin.Reply {
				operation := call.Service + " " + operationOf(call)
				if allowed[operation] {
					return send(call)
				}
				denied.Store(operation, true)
				return refusal(call, "AccessDenied")
			}, left...))
			before := len(allowed)
			for operation := range denied.Range {
				allowed[operation.(string)] = true
			}
			if len(allowed) == before && len(left) > 0 {
				t.Fatalf("%v are unchecked with nothing denied", left)
			}
		}
		t.Logf("%d calls were denied", len(allowed)-2)
	})

	t.Run("throttled", func(t *testing.T) {
		t.Parallel()
		const task = "aws_ecs_task_definition.web"
		throttle := func(call standin.Call, _ standin.Send) standin.Reply { return refusal(call, "Throttling") }
		layer := standin.Chain(onVictim(throttle), standin.On(throttle, "DescribeTaskDefinition"))
		onlyFailing(t, e.inspection(t, layer, groups, task), victim, task)
	})
	t.Run("throttled once", func(t *testing.T) {
		t.Parallel()
		onlyFailing(t, e.inspection(t, onVictim(standin.First(1, standin.Refuse("ThrottlingException"))), groups))
	})
	t.Run("a function's environment cannot be decrypted", func(t *testing.T) {
		t.Parallel()
		const function = `aws_lambda_function.fares["larger"]`
		variables := regexp.MustCompile(`"Variables": *\{[^}]*\}`)
		onlyFailing(t, e.inspection(t, func(call standin.Call, send standin.Send) standin.Reply {
			reply := send(call)
			reply.Body = variables.ReplaceAll(reply.Body, []byte(`"Error":{"ErrorCode":"AccessDeniedException","Message":"injected"}`))
			reply.Header.Del("Content-Length")
			return reply
		}, function), function)
	})
	t.Run("no answer", func(t *testing.T) {
		t.Parallel()
		onlyFailing(t, e.inspection(t, onVictim(neverAnswer), "--timeout", "10s", groups), victim)
	})
	t.Run("another account's credentials", func(t *testing.T) {
		t.Parallel()
		onlyFailing(t, e.inspection(t, func(call standin.Call, send standin.Send) standin.Reply {
			call.Request.Header.Set("X-Moto-Account-Id", "210987654321")
			return send(call)
		}, victim), victim)
	})

	// signalling gives an inspection of the groups, whose provider is sent a signal whenever it reads the victim.
	signalling := func(t *testing.T, signal syscall.Signal) *inspection {
		var i *inspection
		i = e.inspection(t, onVictim(func(call standin.Call, send standin.Send) standin.Reply {
			started := i.providers()
			if err := syscall.Kill(started[len(started)-1], signal); err != nil {
				t.Error(err)
			}
			return neverAnswer(call, send)
		}), "--timeout", "10s", groups, "aws_vpc.main")
		return i
	}
	t.Run("the provider is killed", func(t *testing.T) {
		t.Parallel()
		onlyFailing(t, signalling(t, syscall.SIGKILL), victim)
	})
	t.Run("the provider hangs", func(t *testing.T) {
		t.Parallel()
		const inHand = 4
		if got := failing(t, signalling(t, syscall.SIGSTOP)); !slices.Contains(got, victim) || len(got) > inHand {
			t.Errorf("want at most %d unchecked, with %s, got %v", inHand, victim, got)
		}
	})
	t.Run("an interrupt", func(t *testing.T) {
		t.Parallel()
		reading := make(chan bool, 1)
		i := e.inspection(t, onVictim(func(call standin.Call, send standin.Send) standin.Reply {
			reading <- true
			return neverAnswer(call, send)
		}), groups)
		check(t, i.Start())
		<-reading
		check(t, i.Process.Signal(os.Interrupt))
		if i.Wait() == nil {
			t.Error("it ended as if it were done")
		}
		i.checkNothingIsLeft(t)
	})
	t.Run("a newer state", func(t *testing.T) {
		t.Parallel()
		state := read(t, filepath.Join(e.code, "terraform.tfstate"))
		write(t, filepath.Join(e.home, "newer.tfstate"), strings.Replace(state, `"schema_version": 0`, `"schema_version": 99`, 1))
		write(t, filepath.Join(e.home, "newer.yaml"), strings.Replace(configuration, "code/terraform", "newer", 1))
		run(t, e.driftledger(t, "scan", "--config", "newer.yaml", "--db", "newer.db"))
		said, err := e.inspection(t, unhindered, "--config", "newer.yaml", "--db", "newer.db").CombinedOutput()
		if err == nil || !bytes.Contains(said, []byte("newer than the provider")) {
			t.Errorf("want it refused, got %v: %s", err, said)
		}
	})
}

func onVictim(layer standin.Layer) standin.Layer {
	return func(call standin.Call, send standin.Send) standin.Reply {
		if bytes.Contains(call.Body, []byte("retagged")) {
			return layer(call, send)
		}
		return send(call)
	}
}

func neverAnswer(call standin.Call, _ standin.Send) standin.Reply {
	<-call.Request.Context().Done()
	return standin.Reply{}
}

// refusal is an error in the protocol of a call.
func refusal(call standin.Call, code string) standin.Reply {
	inXML := func(format string) standin.Reply {
		body := fmt.Appendf(nil, format, "<Error><Code>"+code+"</Code><Message>injected</Message></Error>")
		return standin.Reply{Status: http.StatusForbidden, Header: http.Header{"Content-Type": {"text/xml"}}, Body: body}
	}
	switch {
	case call.Service == "ec2":
		code = strings.Replace(code, "AccessDenied", "UnauthorizedOperation", 1)
		return inXML("<Response><Errors>%s</Errors></Response>")
	case call.Service == "s3" && call.Request.Header.Get("X-Amz-Account-Id") == "":
		return inXML("%s")
	case call.Service == "s3", call.Service == "route53", bytes.Contains(call.Body, []byte("Action=")):
		return inXML("<ErrorResponse>%s</ErrorResponse>")
	}
	reply := standin.Refuse(code+"Exception")(call, nil)
	if call.Operation == "" {
		reply.Status = http.StatusForbidden
	}
	return reply
}
