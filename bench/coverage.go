package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/bench/load"
)

// coverageOfAMillion runs the whole command, once: it reads the inventory, indexes every state, and writes every resource as JSON.
func coverageOfAMillion(ctx context.Context, b *bench) ([]row, error) {
	program, err := b.build(ctx, "cmd/driftledger")
	if err != nil {
		return nil, err
	}
	dir, resources := filepath.Join(b.dir, "coverage"), b.size(1_000_000)
	managed, err := load.WriteInventory(ctx, dir, resources)
	if err != nil {
		return nil, err
	}
	out, err := os.Create(filepath.Join(dir, "coverage.json"))
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, "coverage", "--inventory", load.InventoryFile, "--format", "json")
	cmd.Dir, cmd.Stdout = dir, out
	used, err := timed(cmd)
	if err == nil {
		err = checkCoverage(out, managed, resources-managed)
	}
	if err := errors.Join(err, out.Close(), os.RemoveAll(dir)); err != nil {
		return nil, err
	}
	return []row{{
		work:     fmt.Sprintf("coverage of %s resources, peak memory", comma(resources)),
		measured: fmt.Sprintf("%.0f MiB, %.0f s of processor time", used.mib, used.cpu.Seconds()), must: atMost(used.mib, 600, "%.0f MiB"),
	}}, nil
}

func checkCoverage(out io.ReadSeeker, managed, unmanaged int) error {
	var got struct {
		Total struct {
			Managed   int `json:"managed"`
			Unmanaged int `json:"unmanaged"`
		} `json:"total"`
		Resources []struct{} `json:"resources"`
	}
	if _, err := out.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := json.UnmarshalRead(out, &got); err != nil {
		return err
	}
	if got.Total.Managed != managed || got.Total.Unmanaged != unmanaged || len(got.Resources) != managed+unmanaged {
		return fmt.Errorf("coverage listed %d resources as %+v, of %d managed and %d unmanaged", len(got.Resources), got.Total, managed, unmanaged)
	}
	return nil
}
