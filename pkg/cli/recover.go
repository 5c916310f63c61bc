package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// stopSignals returns the signals that stop a command cleanly, after any write in progress. Under nohup, SIGHUP stays
// ignored.
func stopSignals() []os.Signal {
	return append(slices.DeleteFunc([]os.Signal{syscall.SIGHUP}, signal.Ignored), os.Interrupt, syscall.SIGTERM)
}

// warnIfInterrupted warns if a write was interrupted in the project around the working directory or any of paths.
func (a *app) warnIfInterrupted(paths []string) {
	for _, path := range append([]string{"."}, paths...) {
		if cut := patch.FindInterrupted(source.Abs(a.dir, path)); cut != nil {
			a.say("%s: a write was interrupted, so the project may be half changed",
				source.Rel(a.dir, filepath.Join(cut.Root, patch.JournalName)))
			if cut.Command != "" {
				a.say("  `%s` finishes or undoes it", cut.Command)
			}
			return
		}
	}
}

// recoverWrite finishes or undoes an interrupted write in w's root. It returns the reloaded workspace, and the write if
// there was one.
func (a *app) recoverWrite(
	ctx context.Context, w *discover.Workspace,
) (*discover.Workspace, *patch.Interrupted, error) {
	cut, err := patch.Recover(w.Root)
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("cannot recover from the earlier write: %w", err)
	case cut == nil:
		return w, nil, nil
	case cut.Made:
		a.say("invcheck: finished the interrupted write")
	default:
		a.say("invcheck: undid the interrupted write")
	}
	request := w.Request
	a.tree = source.NewTree(source.Disk{})
	request.Tree = a.tree
	w, err = discover.Open(ctx, request)
	return w, cut, err
}
