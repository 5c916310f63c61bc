package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

func (a *app) snapshotCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "snapshot",
		Short: "Reduce the output of ansible-inventory --list to groups and hosts",
		Long: `Read the JSON of ansible-inventory --list on standard input, and print only its groups and hosts.
Every variable is dropped, because Ansible prints decrypted vault values too.

Commit the output and name it under "snapshots" in .invcheck.yml, or pass it with --snapshot.`,
		Example:           `  ansible-inventory -i inventory/prod --list | invcheck snapshot > snapshots/prod.json`,
		Args:              argCount(0, 0, "its input on standard input"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			if file, isFile := a.stdin.(*os.File); isFile && isTerminal(file, a.getenv) {
				return errors.New("snapshot reads standard input; pipe ansible-inventory --list into it")
			}
			input, err := readStream("<stdin>", a.stdin)
			if err != nil {
				return err
			}
			snapshot, err := inventory.ParseSnapshot(input)
			if err != nil {
				return err
			}
			if !snapshot.HasHosts() {
				a.say("warning: the inventory has no hosts; Ansible also prints an empty one when a plugin fails")
			}
			return snapshot.Write(a.stdout)
		},
	}
}

// readSnapshot returns nil without --snapshot.
func (f *inventoryFlags) readSnapshot(a *app) (*source.File, error) {
	switch f.snapshot {
	case "":
		return nil, nil
	case standardStream:
		return readStream("<stdin>", a.stdin)
	}
	if pipe := source.Abs(a.dir, f.snapshot); isPipe(pipe) {
		stream, err := os.Open(pipe)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", f.snapshot, source.Reason(err))
		}
		defer stream.Close() //nolint:errcheck // Nothing was written.
		return readStream("<pipe>", stream)
	}
	path, err := project.Locate(a.tree, a.dir, f.snapshot)
	if err != nil {
		return nil, err
	}
	file, err := a.tree.Read(path)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", f.snapshot, err)
	}
	return file, nil
}

// isPipe reports whether path is a pipe, such as a shell's <(command). A Tree refuses to read one, since it may block.
func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

func readStream(name string, stream io.Reader) (*source.File, error) {
	data, err := io.ReadAll(io.LimitReader(stream, int64(source.FileSize.Max())+1))
	if !source.FileSize.Allows(len(data)) {
		err = fmt.Errorf("the snapshot is larger than %v", source.FileSize)
	}
	return source.NewFile(name, strings.TrimPrefix(string(data), source.BOM)), err
}
