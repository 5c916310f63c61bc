package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
)

// argCount accepts between least and most arguments. Its error says what the command takes, with an example.
func argCount(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if least <= len(args) && len(args) <= most {
			return nil
		}
		example, _, _ := strings.Cut(cmd.Example, "\n")
		return fmt.Errorf("%s takes %s, and got %s; for example:\n%s",
			cmd.Name(), what, diag.Count(len(args), "argument"), example)
	}
}

// exclusiveFlags rejects pairs of mutually exclusive flags.
func exclusiveFlags(pairs ...[2]string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		for _, pair := range pairs {
			if cmd.Flags().Changed(pair[0]) && cmd.Flags().Changed(pair[1]) {
				return fmt.Errorf("--%s cannot be used with --%s", pair[0], pair[1])
			}
		}
		return nil
	}
}

// explainFlag adds a suggestion, or a pointer to --help, to the error for an unknown flag.
func explainFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	if near, ok := closestFlag(cmd, unknown.GetSpecifiedName()); ok {
		return fmt.Errorf("%w; did you mean --%s?", err, near)
	}
	return fmt.Errorf("%w; %s --help lists the flags", err, cmd.CommandPath())
}

// closestFlag returns the command's flag that is most like name. Both are without dashes.
func closestFlag(cmd *cobra.Command, name string) (string, bool) {
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return similar.Closest(name, names)
}
