package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// The first release made one finding of many that now stand alone, and baselines keep them by these words.
const (
	manyOrphans      = "many entries of "
	manyInvalidNames = ", like many others"
	manyFaults       = ", among other faults"
)

func isWholesale(entry BaselineEntry) bool {
	return strings.HasPrefix(entry.Message, manyOrphans) || entry.Rule == inventory.RuleInvalidGroupName || strings.HasSuffix(entry.Message, manyFaults)
}

// acceptsWholesale tells whether f is one of the findings that such an entry recorded.
func (b *Baseline) acceptsWholesale(entry BaselineEntry, f diag.Finding) bool {
	path := source.Abs(b.root, entry.File)
	isOfInventory := slices.ContainsFunc(f.Inventories, func(name string) bool { return source.Within(name, path) })
	switch {
	case strings.HasPrefix(entry.Message, manyOrphans):
		isThere := func(fact diag.Finding) bool { return fact.Rule == entry.Rule && filepath.Dir(fact.Span.Path()) == path }
		return f.Severity < diag.Error && (isThere(f) || slices.ContainsFunc(f.Folded, isThere))
	case entry.Rule == inventory.RuleInvalidGroupName && !strings.HasSuffix(entry.Message, manyFaults):
		// It also took the files of one folder for one inventory, and named only the first.
		isRecorded := f.Name == entry.Name || strings.HasSuffix(entry.Message, manyInvalidNames)
		return f.Rule == entry.Rule && isRecorded && (isOfInventory || filepath.Dir(f.Span.Path()) == filepath.Dir(path))
	}
	return f.Certainty == diag.Certain && isOfInventory && slices.ContainsFunc(f.Inventories, func(name string) bool { return source.Within(name, f.Span.Path()) })
}
