package diag

import (
	"crypto/sha256"
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Identity is what stays the same about a finding when lines move or messages are reworded.
// Several findings may share one. Baselines and code hosts store it, so it must not change.
type Identity struct {
	Rule string `json:"rule"`
	File string `json:"file"`
	Name string `json:"name,omitempty"`
}

// Identify returns the identity of f, with its path relative to root.
func Identify(root string, f Finding) Identity {
	return Identity{Rule: f.Rule, File: source.Rel(root, f.Span.Path()), Name: maskIdentity(f.Name)}
}

// Fingerprints returns a different digest for each finding. Those that share an identity are numbered in order.
func Fingerprints(root string, findings []Finding) []string {
	seen := map[Identity]int{}
	prints := make([]string, len(findings))
	for i, f := range findings {
		id := Identify(root, f)
		sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s\x00%d", id.Rule, id.File, id.Name, seen[id]))
		prints[i] = fmt.Sprintf("%x", sum[:16])
		seen[id]++
	}
	return prints
}
