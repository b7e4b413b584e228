package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

// onlyFlags refuses arguments. cobra.NoArgs would call them unknown commands.
func onlyFlags(command *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes only flags, but was given %q", command.Name(), args[0])
	}
	return nil
}

// choice is a flag that takes one of a few words, in any letter case.
type choice[T ~string] struct {
	value   *T
	allowed []T
}

func (c choice[T]) String() string { return string(*c.value) }
func (choice[T]) Type() string     { return "string" }

func (c choice[T]) Set(text string) error {
	word := T(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains(c.allowed, word) {
		return errors.New("use " + oneOf(c.words()))
	}
	*c.value = word
	return nil
}

func (c choice[T]) words() []string {
	words := make([]string, len(c.allowed))
	for i, word := range c.allowed {
		words[i] = string(word)
	}
	return words
}

func oneOf(words []string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// choiceFlag adds a choice, with its words in its usage and its completions.
func choiceFlag[T ~string](command *cobra.Command, value *T, name, usage string, allowed ...T) {
	c := choice[T]{value, allowed}
	command.Flags().Var(c, name, usage+": "+oneOf(c.words()))
	must(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.words(), cobra.ShellCompDirectiveNoFileComp)))
}

func formatFlag(command *cobra.Command, format *terminal.Format) {
	*format = terminal.Table
	choiceFlag(command, format, "format", "write `FORMAT`", terminal.Formats()...)
}

// textFlag adds a flag whose value is not a file. If names is set, the configuration supplies its completions.
func (a *application) textFlag(command *cobra.Command, value *string, name, usage string, names func(*config.Config) []string) {
	command.Flags().StringVar(value, name, "", usage)
	must(command.RegisterFlagCompletionFunc(name, func(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		if names == nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		cfg, err := a.config(command.Context())
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return names(cfg), cobra.ShellCompDirectiveNoFileComp
	}))
}
