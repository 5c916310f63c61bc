package cli

import (
	"runtime/debug"
	"strings"
)

// releaseVersion is set by the linker in a release. See .goreleaser.yml.
var releaseVersion string

// version returns the release's number, or else what Go recorded of the module or the checkout.
func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return "(devel)"
}
