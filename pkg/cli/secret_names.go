package cli

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/eval/secret"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// nameMask masks, in all that a command prints, the secrets that have become the name of a group or a host.
// Findings are masked when they are made, so lint needs none.
type nameMask struct {
	find func([]*project.Project) secret.Names

	mu sync.Mutex
	// names has those of each workspace that the command has opened, such as both sides of a diff.
	names   []secret.Names
	writers []*maskingWriter
}

// maskNames sets up the masking for a command that prints the names in a run.
func (a *app) maskNames(cmd *cobra.Command) {
	showsSecrets, _ := cmd.Flags().GetBool("show-secrets")
	printsNames := []string{"config", "diff", "graph", "plan", "preflight", "rename", "vars"}
	if !showsSecrets && slices.Contains(printsNames, cmd.Name()) {
		a.mask = &nameMask{find: secret.NamesIn}
		if showsRoutes, _ := cmd.Flags().GetBool("tasks"); showsRoutes {
			a.mask.find = secret.NamesInRoutes
		}
		format := cmd.Flags().Lookup("format")
		isJSON := format != nil && format.Value.String() == "json"
		a.stdout, a.stderr = a.mask.around(a.stdout, isJSON), a.mask.around(a.stderr, false)
	}
}

// learn adds the secret names of a workspace. m may be nil.
func (m *nameMask) learn(w *discover.Workspace) {
	if m == nil {
		return
	}
	if names := m.find(w.Projects); !names.IsEmpty() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.names = append(m.names, names)
	}
}

func (m *nameMask) around(out io.Writer, isJSON bool) io.Writer {
	m.writers = append(m.writers, &maskingWriter{mask: m, out: out, isJSON: isJSON})
	return m.writers[len(m.writers)-1]
}

// flush writes each last line that has no end. m may be nil.
func (m *nameMask) flush() (err error) {
	for i := 0; m != nil && i < len(m.writers) && err == nil; i++ {
		err = m.writers[i].emit(len(m.writers[i].pending))
	}
	return err
}

// maskingWriter holds back the start of a line, since the next write may complete a secret.
type maskingWriter struct {
	mask    *nameMask
	out     io.Writer
	pending []byte
	// isJSON confines the masking to strings, since a masked number would not parse.
	isJSON bool
}

var jsonString = memo.Regexp(`"(?:[^"\\]|\\.)*"`)

func (w *maskingWriter) Write(p []byte) (int, error) {
	w.mask.mu.Lock()
	defer w.mask.mu.Unlock()
	if len(w.mask.names) == 0 {
		return w.out.Write(p)
	}
	w.pending = append(w.pending, p...)
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		return len(p), w.emit(len(w.pending) - len(p) + i + 1)
	}
	return len(p), nil
}

// emit masks and writes the first n bytes that are pending.
func (w *maskingWriter) emit(n int) error {
	if n == 0 {
		return nil
	}
	text := string(w.pending[:n])
	w.pending = w.pending[n:]
	for _, names := range w.mask.names {
		if w.isJSON {
			text = jsonString().ReplaceAllStringFunc(text, names.Mask)
		} else {
			text = names.Mask(text)
		}
	}
	_, err := io.WriteString(w.out, text)
	return err
}
