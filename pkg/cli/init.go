package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a short " + settings.FileName + " that lists the project's inventories",
		Long: "Write a short " + settings.FileName + " in the project's root, " +
			"from the inventories that are found. It never overwrites one.",
		Example:           "  invcheck init",
		Args:              takes(0, 0, "no path"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, err := a.openWhole(cmd.Context())
			if err != nil {
				return err
			}
			path, inventories := filepath.Join(w.Root, settings.FileName), w.Listable()
			shown := source.Rel(a.dir, path)
			switch err := createFile(path, settings.Starter(w.Root, inventories)); {
			case errors.Is(err, fs.ErrExist):
				return fmt.Errorf("%q is there already, and is left as it is", shown)
			case err != nil:
				return fmt.Errorf("cannot write %q: %w", shown, source.Reason(err))
			}
			a.say("invcheck: wrote %s with %s", shown, diag.Count(len(inventories), "inventory"))
			if len(inventories) > 0 {
				a.say("  only the inventories that it lists are checked; remove the list to have new ones found")
			}
			return nil
		},
	}
}

// createFile fails if anything has that name, and leaves no file half written.
func createFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
