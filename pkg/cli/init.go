package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a short " + settings.FileName + " to start from",
		Long: "Write a short " + settings.FileName + " in the project's root, " +
			"with the common settings as comments. It never overwrites an existing file.",
		Example:           "  invcheck init",
		Args:              argCount(0, 0, "no path"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, err := a.openWhole(cmd.Context())
			if err != nil {
				return err
			}
			path := filepath.Join(w.Root, settings.FileName)
			shown := source.Rel(a.dir, path)
			switch err := createFile(path, settings.Starter); {
			case errors.Is(err, fs.ErrExist):
				return fmt.Errorf("%q already exists, and was not changed", shown)
			case err != nil:
				return fmt.Errorf("cannot write %q: %w", shown, source.Reason(err))
			}
			a.say("invcheck: wrote %s", shown)
			return nil
		},
	}
}

// createFile fails if path exists, and removes the file if the write fails.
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
