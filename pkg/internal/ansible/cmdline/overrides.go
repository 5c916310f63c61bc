package cmdline

import (
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

var (
	buildCall = memo.Regexp(`(?m)^[^#\n]*\b(g?make|MAKE|MAKEFLAGS|just)\b`)
	// buildOverride matches a word that sets a variable on the command line of make or just.
	buildOverride = memo.Regexp(`[ \t"'](?:([\w-]+)[:+]?=|--set[ \t]+([\w-]+))`)
)

// IsBuildFile reports whether a path is that of a Makefile or a justfile, whose variables a caller can override.
func IsBuildFile(path string) bool {
	return buildFileName().MatchString(filepath.Base(path)) || filepath.Ext(path) == ".justfile"
}

// BuildOverrides returns the variables that a file may pass to make or just. It does not work out which Makefile is
// called, or which words reach the call.
func BuildOverrides(file *source.File) (names []string) {
	if len(file.Text) > maxSize || !isOfKnownKind(file) || !mentionsBuildTool(file.Text) ||
		!buildCall().MatchString(file.Text) {
		return nil
	}
	for _, match := range buildOverride().FindAllStringSubmatch(file.Text, -1) {
		names = append(names, match[1]+match[2])
	}
	return names
}

func mentionsBuildTool(text string) bool {
	return strings.Contains(text, "make") || strings.Contains(text, "MAKE") || strings.Contains(text, "just")
}
