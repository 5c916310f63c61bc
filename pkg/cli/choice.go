package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a fixed set of values.
type choice struct {
	word  string
	words []string
}

func (c *choice) String() string { return c.word }
func (c *choice) Type() string   { return "word" }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("choose one of %s", strings.Join(c.words, ", "))
	}
	c.word = word
	return nil
}

// register adds the flag, with completion. The first of words is the default.
func (c *choice) register(cmd *cobra.Command, name, usage string, words ...string) {
	c.word, c.words = words[0], words
	cmd.Flags().Var(c, name, usage+": "+strings.Join(words, ", "))
	registerCompletions(cmd, name, words)
}

// registerCompletions makes the shell complete an existing flag with values.
func registerCompletions(cmd *cobra.Command, flag string, values []string) {
	complete := cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // It fails only for an unknown or already registered flag.
}
