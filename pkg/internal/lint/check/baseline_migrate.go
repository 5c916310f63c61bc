package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// coverage says which findings an entry covers. The first release recorded some sets of findings as one entry.
type coverage uint8

const (
	oneFinding coverage = iota
	// folderEntries are all the entries of a group_vars or host_vars folder that are never loaded.
	folderEntries
	// oneInvalidName is a name in all the files of a folder, which that release treated as one inventory.
	oneInvalidName
	allInvalidNames
	allFaults
)

// In an old baseline, a message with one of these phrases is a finding that only suspected a typo. The phrases must
// match the stored text exactly, and are never printed.
const (
	oldEmptyGroupGuess  = ", which is empty, should be "
	oldMisspellingGuess = " looks like a slip for "
)

// migrate updates an entry when it is loaded. Earlier releases stored some facts only in the text of the message, so
// that text is part of their format.
func migrate(entry BaselineEntry) BaselineEntry {
	entry.Name = diag.Mask(entry.Name)
	switch message := entry.Message; {
	case strings.HasPrefix(message, "many entries of "):
		entry.covers = folderEntries
	case strings.HasSuffix(message, ", among other faults"):
		entry.covers = allFaults
	case strings.HasSuffix(message, ", like many others"):
		entry.covers = allInvalidNames
	case entry.Rule == inventory.RuleInvalidGroupName:
		entry.covers = oneInvalidName
	case strings.Contains(message, oldEmptyGroupGuess) || strings.Contains(message, oldMisspellingGuess):
		entry.Uncertain = true
	}
	return entry
}

// includes reports whether f is one of the many findings that an entry covers.
func (entry BaselineEntry) includes(root string, f diag.Finding) bool {
	path := source.Abs(root, entry.File)
	isIn := func(path string) bool {
		return slices.ContainsFunc(f.Inventories, func(name string) bool { return source.Within(name, path) })
	}
	switch entry.covers {
	case folderEntries:
		isThere := func(fact diag.Finding) bool {
			return fact.Rule == entry.Rule && filepath.Dir(fact.Span.Path()) == path
		}
		return f.Severity < diag.Error && (isThere(f) || slices.ContainsFunc(f.Folded, isThere))
	case oneInvalidName, allInvalidNames:
		isRecorded := f.Name == entry.Name || entry.covers == allInvalidNames
		return f.Rule == entry.Rule && isRecorded && (isIn(path) || filepath.Dir(f.Span.Path()) == filepath.Dir(path))
	}
	return f.Certainty == diag.Certain && isIn(path) && isIn(f.Span.Path())
}
