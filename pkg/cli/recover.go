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

// stopSignals end a command in good order: a write that has begun is finished. Under nohup, SIGHUP stays ignored.
func stopSignals() []os.Signal {
	return append(slices.DeleteFunc([]os.Signal{syscall.SIGHUP}, signal.Ignored), os.Interrupt, syscall.SIGTERM)
}

// sayIfCutShort warns of a half-changed project around the working directory or any of paths.
func (a *app) sayIfCutShort(paths []string) {
	for _, path := range append([]string{"."}, paths...) {
		if cut := patch.FindCutShort(source.Abs(a.dir, path)); cut != nil {
			a.say("%s: a write was cut short, so the project may be half changed",
				source.Rel(a.dir, filepath.Join(cut.Root, patch.JournalName)))
			if cut.Command != "" {
				a.say("  `%s` finishes or undoes it", cut.Command)
			}
			return
		}
	}
}

// recovered finishes or undoes a write that was cut short in w's root. It returns that, if there was one, and the
// workspace as it then is.
func (a *app) recovered(ctx context.Context, w *discover.Workspace) (*discover.Workspace, *patch.CutShort, error) {
	cut, err := patch.Recover(w.Root)
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("cannot recover from the earlier write: %w", err)
	case cut == nil:
		return w, nil, nil
	case cut.Made:
		a.say("invcheck: finished the write that was cut short")
	default:
		a.say("invcheck: undid the write that was cut short")
	}
	request := w.Request
	a.tree = source.NewTree(source.Disk{})
	request.Tree = a.tree
	w, err = discover.Open(ctx, request)
	return w, cut, err
}
