package preflight

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// checkRoleArguments fails for a required argument of a role that nobody gives. lint leaves that to -e.
func (k *checker) checkRoleArguments() {
	for _, play := range k.run.Plays {
		for _, step := range play.Body.Steps {
			for _, option := range play.UnsetArguments(step) {
				if !k.mayHaveUnreadHostVars(play) {
					k.failf("%s: the role requires the variable %s, which is not set",
						k.place(option.Span()), option.Source)
				}
			}
		}
	}
}

// mayHaveUnreadHostVars reports whether a play's hosts may get variables from a source that following the run ignores.
func (k *checker) mayHaveUnreadHostVars(play *flow.Play) bool {
	hasUnreadFile := func(role *playbook.Role) bool {
		return slices.ContainsFunc(role.Files(), func(file *playbook.File) bool { return file.Problem != "" })
	}
	inv := k.run.Inventory
	return k.hasUnreadVars || inv.Config.CachesFacts || len(inv.UnrunVarsPlugins(play.Body.Dir)) > 0 ||
		slices.ContainsFunc(play.Body.Roles, hasUnreadFile)
}
