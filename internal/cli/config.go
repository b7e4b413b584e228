package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/config"
)

const defaultConfig = "driftledger.yaml"

// config gives the command's configuration. For a hub's table that is the hub's, unless another is asked for.
func (a *application) config(ctx context.Context) (*config.Config, error) {
	if a.table == "" {
		return a.ownConfig(ctx)
	}
	hub, err := a.hubConfig(ctx)
	switch {
	case err != nil:
		return nil, err
	case hub == nil:
		return a.ownConfig(ctx)
	}
	a.onHub = true
	return a.configOnHub(ctx, hub)
}

// ownConfig reads the file that --config names, or else the default one. With neither, it is the empty configuration.
func (a *application) ownConfig(ctx context.Context) (*config.Config, error) {
	name := a.configName()
	if name == "" {
		return config.Default(), nil
	}
	file, err := a.readConfig(ctx, name)
	if err != nil {
		return nil, err
	}
	return file.Config, nil
}

// configName is "" if there is no file.
func (a *application) configName() string {
	name := a.configFile
	for _, usual := range []string{defaultConfig, "driftledger.yml"} {
		if _, err := os.Lstat(usual); name == "" && !errors.Is(err, fs.ErrNotExist) {
			name = usual
		}
	}
	return name
}

func (a *application) readConfig(ctx context.Context, name string) (*config.File, error) {
	text, _, err := app.ConfigText(ctx, a.files(), name)
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	return config.ParseFile(name, text)
}

// adviseOn says what more configuration would add to the verdicts.
func (a *application) adviseOn(cfg *config.Config, states int) {
	if states == 0 {
		a.log.hint("no state was given. Add --state PATH, or list states in " + defaultConfig + ", to tell drift from unmanaged resources and see Terraform addresses.")
	}
	if len(cfg.Pipelines) == 0 {
		a.log.hint("no pipeline is configured, so Terraform's own runs count as out of band. List their roles under pipelines in " + defaultConfig + ".")
	}
}

func ownerNames(cfg *config.Config) []string {
	var names []string
	for _, owner := range cfg.Owners {
		names = append(names, owner.Name)
	}
	return names
}

// stateNames leaves out names with captures, which stand for many states.
func stateNames(cfg *config.Config) []string {
	var names []string
	for _, state := range cfg.States {
		if state.Name != "" && !strings.Contains(state.Name, "{") {
			names = append(names, state.Name)
		}
	}
	return names
}

func accountNames(cfg *config.Config) []string { return slices.Sorted(maps.Values(cfg.Accounts)) }

// accountID resolves an account's configured name, or its id with or without the console's dashes.
func accountID(cfg *config.Config, text string) (string, error) {
	for _, id := range slices.Sorted(maps.Keys(cfg.Accounts)) {
		if text != "" && strings.EqualFold(cfg.Accounts[id], text) {
			return id, nil
		}
	}
	id := strings.ReplaceAll(text, "-", "")
	if text != "" && (len(id) != 12 || strings.Trim(id, "0123456789") != "") {
		return "", fmt.Errorf("unknown account %q; use its 12-digit id, or a name from accounts in the configuration", text)
	}
	return id, nil
}
