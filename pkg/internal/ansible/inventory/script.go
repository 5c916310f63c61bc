package inventory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// scriptTimeout is how long one call of an inventory script may take.
const scriptTimeout = 2 * time.Minute

// executableHeaders are the first bytes of executable files: scripts, and ELF and Mach-O programs.
var executableHeaders = []string{"#!", "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}

// scriptCall is a script and the host that it is asked about, or "" for --list.
type scriptCall struct{ path, host string }

type scriptOutput struct {
	root *yamlsrc.Node
	// err is the end of a sentence about the script. It never has the script's output, which may hold secrets.
	err error
}

func (l *loader) readScript(f *source.File) {
	if !slices.ContainsFunc(executableHeaders, func(mark string) bool { return strings.HasPrefix(f.Text, mark) }) {
		l.refuse(sourceFault(f.Path, "is not a program"))
		return
	}
	if !l.RunScripts {
		l.leaveOut(unknownSource(f.Path, diag.NotRun, "an inventory script, which is not run").
			advise("pass its output with --snapshot, or use --run-scripts"))
		return
	}
	output := l.callScript(scriptCall{path: f.Path})
	if output.err != nil {
		l.refuse(sourceFault(f.Path, "%v", output.err).detail("run it with --list to see why"))
		l.openForFailed(f.Path)
		return
	}
	name := source.NameOf(f.Path)
	listing{loader: l, script: f.Path, at: func(*yamlsrc.Node) source.Span { return name }}.read(output.root)
}

// explainScriptFailure explains why a script failed. Its groups are unknown, so the recovered inventory is open.
func (l *loader) explainScriptFailure(f *source.File) {
	switch {
	case !slices.Contains(l.enabledPlugins(), scriptPlugin):
		l.report(diag.Certain, sourceFault(f.Path, "needs the script plugin, which enable_plugins leaves out"))
	case !l.accepts(scriptPlugin, f.Path):
		l.report(diag.Certain, sourceFault(f.Path, "is a script that is not executable, so Ansible reads it as INI").
			detail("run chmod +x on it, or move it out of the inventory"))
	default:
		l.readScript(f)
		return
	}
	l.openForFailed(f.Path)
}

func (l *loader) callScript(call scriptCall) scriptOutput {
	return l.scripts.Get(call, func() scriptOutput {
		text, err := runScript(l.ctx, l.Dir, call)
		if err != nil {
			return scriptOutput{err: err}
		}
		if call.host != "" && strings.TrimSpace(text) == "" {
			return scriptOutput{}
		}
		root, err := yamlsrc.Parse(source.NewFile(call.path, text))
		if err != nil || !root.IsMap() || !root.IsJSON() {
			return scriptOutput{err: errors.New("does not print a JSON object")}
		}
		return scriptOutput{root: root}
	})
}

func runScript(ctx context.Context, dir string, call scriptCall) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, scriptTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, call.path, "--list")
	if call.host != "" {
		cmd.Args = []string{call.path, "--host", call.host}
	}
	out := &cappedBuffer{overflow: cancel}
	cmd.Dir, cmd.Stdout, cmd.WaitDelay = dir, out, time.Second
	err := cmd.Run()
	switch {
	case out.full:
		return "", fmt.Errorf("prints more than %v", source.FileSize)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", fmt.Errorf("runs for longer than the limit of %v", scriptTimeout)
	case cmd.ProcessState == nil:
		return "", errors.New("cannot be started; check the interpreter on its first line")
	case !cmd.ProcessState.Success():
		return "", fmt.Errorf("fails: %w", err)
	}
	return out.data.String(), nil
}

// cappedBuffer holds up to the file size limit, and calls overflow beyond it.
type cappedBuffer struct {
	data     bytes.Buffer
	full     bool
	overflow func()
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if !source.FileSize.Allows(b.data.Len() + len(p)) {
		b.full = true
		b.overflow()
		return 0, bytes.ErrTooLarge
	}
	return b.data.Write(p)
}
