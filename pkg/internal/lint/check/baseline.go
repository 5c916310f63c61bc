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
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const baselineVersion = 1

// Baseline is a list of findings that a project has accepted for now.
type Baseline struct {
	root    string
	entries []BaselineEntry
	// wholesale are those of them that each stand for many findings.
	wholesale []BaselineEntry
}

// BaselineEntry accepts one finding of that identity, at that severity or below. Its file is relative to the root.
type BaselineEntry struct {
	diag.Identity
	Severity string `json:"severity"`
	// Message is for readers, and tells apart entries that share an identity.
	Message string `json:"message"`
}

// NewBaseline returns a baseline that accepts findings, for the project in root.
func NewBaseline(root string, findings []diag.Finding) *Baseline {
	b := &Baseline{root: root}
	for _, f := range findings {
		b.entries = append(b.entries, b.entryFor(f))
	}
	slices.SortFunc(b.entries, func(x, y BaselineEntry) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Rule, y.Rule), cmp.Compare(x.Name, y.Name),
			cmp.Compare(x.Message, y.Message), cmp.Compare(x.Severity, y.Severity))
	})
	return b
}

func (b *Baseline) entryFor(f diag.Finding) BaselineEntry {
	return BaselineEntry{diag.Identify(b.root, f), f.Severity.String(), diag.MaskMessage(f.Message)}
}

// readBaseline reads the baseline at path for the project in root. Errors name the file from root.
func readBaseline(tree *source.Tree, root, path string) (*Baseline, error) {
	b := &Baseline{root: root}
	file, err := tree.Read(path)
	if err == nil {
		b.entries, err = parseBaseline(file)
	}
	if err != nil {
		return nil, fmt.Errorf("baseline %s: %w", source.Rel(root, path), err)
	}
	b.wholesale = lists.Keep(b.entries, isWholesale)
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
		return nil, fmt.Errorf("version %d is not supported: this invcheck reads version %d", stored.Version, baselineVersion)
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

// Write writes the baseline as JSON with one entry a line, which reads well in a diff.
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
		out.Truncate(out.Len() - 1) // The encoder's line break.
	}
	out.WriteString("\n  ]\n}\n")
	_, err := out.WriteTo(w)
	return err
}

// Filter returns the findings that the baseline does not accept, and the entries that no finding needs.
// If only a part of the project was checked, judged tells which files lie in that part; else it is nil.
func (b *Baseline) Filter(findings []diag.Finding, judged func(path string) bool) (fresh []diag.Finding, stale []BaselineEntry) {
	// Exact matches go first, so that of two findings with one identity the new one is reported.
	unused := map[BaselineEntry]int{}
	for _, entry := range b.entries {
		unused[entry]++
	}
	fresh = slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool { return takeOne(unused, b.entryFor(f)) })
	left := slices.DeleteFunc(slices.Clone(b.entries), func(e BaselineEntry) bool { return !takeOne(unused, e) })

	for _, entry := range left {
		unused[BaselineEntry{Identity: entry.Identity, Severity: entry.Severity}]++
	}
	takeAtOrAbove := func(f diag.Finding, lowest diag.Severity) bool {
		for severity := lowest; severity <= diag.Error; severity++ {
			if takeOne(unused, BaselineEntry{Identity: diag.Identify(b.root, f), Severity: severity.String()}) {
				return true
			}
		}
		return false
	}
	// An entry for any of the facts folded into a finding accepts it. So does one that recorded a certain fault, in the same
	// words, as a warning: more evidence for the run does not make the fault new.
	messages := map[BaselineEntry]bool{}
	for _, entry := range left {
		messages[BaselineEntry{Identity: entry.Identity, Message: entry.Message}] = true
	}
	fresh = slices.DeleteFunc(fresh, func(f diag.Finding) bool {
		lowest := f.Severity
		if f.Certainty == diag.Certain && messages[BaselineEntry{Identity: diag.Identify(b.root, f), Message: diag.MaskMessage(f.Message)}] {
			lowest = min(lowest, diag.Warning)
		}
		isAccepted := takeAtOrAbove(f, lowest)
		for _, fact := range f.Folded {
			isAccepted = takeAtOrAbove(fact, f.Severity) || isAccepted
		}
		if f.IsMismatch() { // The same name may have been recorded before its look-alike or its bridge was seen.
			for _, f.Rule = range []string{"group-mismatch", "unmatched-pattern", "undefined-group"} {
				if lowest = f.Severity; f.Rule != "group-mismatch" {
					lowest = min(lowest, diag.Warning)
				}
				isAccepted = isAccepted || takeAtOrAbove(f, lowest)
			}
		}
		return isAccepted
	})
	fresh = slices.DeleteFunc(fresh, func(f diag.Finding) bool {
		i := slices.IndexFunc(b.wholesale, func(entry BaselineEntry) bool { return b.acceptsWholesale(entry, f) })
		if i >= 0 {
			takeOne(unused, BaselineEntry{Identity: b.wholesale[i].Identity, Severity: b.wholesale[i].Severity})
		}
		return i >= 0
	})
	for _, entry := range left {
		isUnused := takeOne(unused, BaselineEntry{Identity: entry.Identity, Severity: entry.Severity})
		if isUnused && (judged == nil || judged(source.Abs(b.root, entry.File))) {
			stale = append(stale, entry)
		}
	}
	return fresh, stale
}

func takeOne(counts map[BaselineEntry]int, key BaselineEntry) bool {
	if counts[key] == 0 {
		return false
	}
	counts[key]--
	return true
}
