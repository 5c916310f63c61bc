// Package cli is the invcheck command line.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// The exit codes are part of the public interface.
const (
	exitClean       = 0
	exitFindings    = 1
	exitError       = 2
	exitInterrupted = 130
)

// standardStream is the file name that means standard input or output.
const standardStream = "-"

// errFindings ends a command with exitFindings. The command has already printed the reason.
// Any other error is printed and gives exitError.
var errFindings = errors.New("findings")

// app holds the state that all commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// dir is the working directory.
	dir    string
	getenv func(string) string
	tree   *source.Tree
	// color is set when standard output supports colours.
	color   bool
	release releaseFlag
	// mask is nil for a command that needs none.
	mask *nameMask
}

// Run runs invcheck with args, which exclude the program's name, and returns its exit code:
// 0 for nothing to report, 1 for findings, 2 for wrong usage or nothing to check, 130 if interrupted.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, getenv: os.Getenv, tree: source.NewTree(source.Disk{})}
	a.color = isTerminal(stdout, a.getenv) && a.getenv("NO_COLOR") == ""
	if isTerminal(stderr, a.getenv) {
		p := &progress{terminal: stderr}
		a.stdout, a.stderr = p.around(stdout), p.around(stderr)
		defer p.start()()
	}
	var err error
	if a.dir, err = os.Getwd(); err == nil {
		root := a.rootCommand()
		root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
		err = cmp.Or(root.ExecuteContext(ctx), a.mask.flush())
	}
	switch {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	}
	for line := range strings.SplitSeq("invcheck: "+strings.TrimSpace(err.Error()), "\n") {
		a.say("%s", strings.ReplaceAll(line, "\t", "  "))
	}
	return exitError
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "invcheck",
		Short: "Check Ansible inventories and everything that names a group",
		Example: `  invcheck lint
  invcheck plan site.yml -i inventory/prod
  invcheck rules group-mismatch`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRun: func(cmd *cobra.Command, args []string) {
			a.maskNames(cmd)
			a.warnIfInterrupted(args)
		},
	}
	root.SetFlagErrorFunc(explainFlag)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.AddCommand(
		a.lintCommand(),
		a.rulesCommand(),
		a.listCommand(),
		a.hostsCommand(),
		a.planCommand(),
		a.preflightCommand(),
		a.varsCommand(),
		a.graphCommand(),
		a.diffCommand(),
		a.renameCommand(),
		a.configCommand(),
		a.initCommand(),
		a.snapshotCommand(),
		a.serverCommand(),
	)
	for _, cmd := range root.Commands() {
		if cmd.Name() != "rules" && cmd.Name() != "snapshot" { // These read no project.
			a.release.register(cmd)
		}
	}
	return root
}
