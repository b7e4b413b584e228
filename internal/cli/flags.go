package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftledger/driftledger/internal/base/text"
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

// choices is a choice that may be given several times.
type choices[T ~string] struct {
	choice[T]
	values *[]T
}

func (c choices[T]) Set(text string) error {
	if err := c.choice.Set(text); err != nil {
		return err
	}
	*c.values = append(*c.values, *c.value)
	return nil
}

func choicesFlag[T ~string](command *cobra.Command, values *[]T, name, usage string, allowed ...T) {
	last := new(T)
	choiceFlag(command, last, name, usage, allowed...)
	command.Flag(name).Value = choices[T]{choice[T]{last, allowed}, values}
}

// single is a flag that refuses a second value, where to drop the first would narrow the work in silence.
type single struct{ pflag.Value }

func (s single) Set(text string) error {
	if first := s.String(); first != "" && first != text {
		return errors.New("this command takes only one; run it once for each")
	}
	return s.Value.Set(text)
}

func takeOnce(command *cobra.Command, names ...string) {
	for _, name := range names {
		flag := command.Flag(name)
		flag.Value = single{flag.Value}
	}
}

func formatFlag(command *cobra.Command, format *terminal.Format) {
	*format = terminal.Table
	choiceFlag(command, format, "format", "write `FORMAT`", terminal.Formats()...)
}

// textFlag adds a flag whose value is not a file. If names is set, the configuration supplies its completions.
func (a *application) textFlag(command *cobra.Command, value *string, name, usage string, names func(*config.Config) []string) {
	command.Flags().StringVar(value, name, "", usage)
	a.completeNames(command, name, names)
}

// textsFlag is textFlag for a flag that may be given several times.
func (a *application) textsFlag(command *cobra.Command, values *[]string, name, usage string, names func(*config.Config) []string) {
	command.Flags().StringArrayVar(values, name, nil, usage)
	a.completeNames(command, name, names)
}

func (a *application) completeNames(command *cobra.Command, flag string, names func(*config.Config) []string) {
	must(command.RegisterFlagCompletionFunc(flag, func(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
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

// suggest ends a command's results with the next one to try, ready to paste.
func (a *application) suggest(words ...string) {
	a.out.Line("\nNext: " + a.out.Paint(text.Bold, shellLine(words...)))
}

// shellLine writes words so that a POSIX shell reads them back as they are.
func shellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = text.ShellWord(word)
	}
	return text.Clean(strings.Join(quoted, " "))
}

// oneArgument refuses a command line that lacks its one argument, or has more.
func oneArgument(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != 1 || strings.TrimSpace(args[0]) == "" {
			return fmt.Errorf("%s takes one %s", command.Name(), what)
		}
		return nil
	}
}
