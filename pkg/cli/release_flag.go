package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/base/release"
)

// releaseFlag is --ansible-core.
type releaseFlag struct {
	// chosen is nil without the flag.
	chosen *release.Release
}

func (f *releaseFlag) register(cmd *cobra.Command) {
	const name = "ansible-core"
	cmd.Flags().Var(f, name, fmt.Sprintf(
		"follow this `version` of ansible-core, %s to %s (default: the settings, else the project's pin, else %[2]s)",
		release.Oldest, release.Newest))
	var versions []string
	for r := range release.Oldest + 1 {
		versions = append(versions, r.String())
	}
	registerCompletions(cmd, name, versions)
}

func (f *releaseFlag) Set(version string) error {
	r, err := release.Parse(version)
	f.chosen = &r
	return err
}

func (f *releaseFlag) String() string {
	if f.chosen == nil {
		return ""
	}
	return f.chosen.String()
}

func (f *releaseFlag) Type() string { return "version" }
