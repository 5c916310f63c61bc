package cli

import (
	"runtime/debug"
	"strings"
)

// releaseVersion is set by the linker in a release. See .goreleaser.yml.
var releaseVersion string

// version returns the release number, or else the module version that Go recorded.
func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return "(devel)"
}
