package check

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const baselineVersion = 1

// Baseline is a list of findings that a project has accepted for now.
type Baseline struct {
	root    string
	entries []BaselineEntry
}

// BaselineEntry accepts one finding with that identity, at that severity or below. Its file is relative to the root.
type BaselineEntry struct {
	diag.Identity
	Severity string `json:"severity"`
	// Uncertain is set for a mismatch that was uncertain or harmless. Once it becomes certain, it counts as new.
	Uncertain bool `json:"uncertain,omitempty"`
	// Message is for people to read.
	Message string `json:"message"`

	// covers is set for an entry written by the first release that covers many findings.
	covers coverage
}

// NewBaseline returns a baseline that accepts findings, for the project in root.
func NewBaseline(root string, findings []diag.Finding) *Baseline {
	b := &Baseline{root: root}
	b.entries = memo.Parallel(findings, b.entryFor)
	slices.SortFunc(b.entries, func(x, y BaselineEntry) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Rule, y.Rule), cmp.Compare(x.Name, y.Name),
			cmp.Compare(x.Message, y.Message), cmp.Compare(x.Severity, y.Severity))
	})
	return b
}

func (b *Baseline) entryFor(f diag.Finding) BaselineEntry {
	return BaselineEntry{
		Identity: b.identify(f), Severity: f.Severity.String(), Message: diag.MaskMessage(f.Message),
		Uncertain: f.Rule == mismatchRule && f.Certainty == diag.Likely,
	}
}

const mismatchRule = "group-mismatch"

func (b *Baseline) identify(f diag.Finding) diag.Identity {
	identity := diag.Identify(b.root, f)
	identity.Name = diag.Mask(identity.Name)
	return identity
}

// readBaseline reads the baseline at path for the project in root. Errors give the path relative to root.
func readBaseline(tree *source.Tree, root, path string) (*Baseline, error) {
	b := &Baseline{root: root}
	file, err := tree.Read(path)
	if err == nil {
		b.entries, err = parseBaseline(file)
	}
	if err != nil {
		return nil, fmt.Errorf("baseline %s: %w", source.Rel(root, path), err)
	}
	b.entries = lists.Map(b.entries, migrate)
	return b, nil
}

func parseBaseline(file *source.File) ([]BaselineEntry, error) {
	var stored struct {
		Version int             `json:"version"`
		Entries []BaselineEntry `json:"accepted"`
	}
	text := strings.TrimPrefix(file.Text, source.BOM)
	err := json.Unmarshal([]byte(text), &stored)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", source.NewFile(file.Path, text).Position(int(syntax.Offset)-1).Line, err)
	}
	switch {
	case stored.Version > baselineVersion:
		return nil, fmt.Errorf("version %d is not supported: this invcheck reads version %d",
			stored.Version, baselineVersion)
	case err != nil || stored.Version != baselineVersion || stored.Entries == nil:
		return nil, errors.New("not a file that --write-baseline made")
	}
	for i, entry := range stored.Entries {
		if _, err := diag.ParseSeverity(entry.Severity); err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return stored.Entries, nil
}

// Write writes the baseline as JSON with one entry per line, which reads well in a diff.
func (b *Baseline) Write(w io.Writer) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	fmt.Fprintf(&out, "{\n  \"version\": %d,\n  \"accepted\": [", baselineVersion)
	for i, entry := range b.entries {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n    ")
		if err := encoder.Encode(entry); err != nil {
			return err
		}
		out.Truncate(out.Len() - 1) // Drop the encoder's line break.
	}
	out.WriteString("\n  ]\n}\n")
	_, err := out.WriteTo(w)
	return err
}
