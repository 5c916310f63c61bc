package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// vaultHeader starts an encrypted file, and the text of a !vault value.
const vaultHeader = "$ANSIBLE_VAULT;"

// checkEncrypted fails if the run surely loads a file that Ansible cannot decrypt, and warns if it only may.
// lint just lists such a file as not checked. loaded are the files of code that the run surely loads.
func (k *checker) checkEncrypted(loaded []string) {
	loaded = slices.Concat(k.extraFiles, k.run.Inventory.Files, loaded)
	reachable := slices.Concat(loaded, lists.Map(k.Projects[0].Files, func(f *playbook.File) string { return f.Path }))
	for _, unread := range k.run.Inventory.AsRead.Unchecked {
		if unread.Kind == diag.Encrypted {
			loaded, reachable = append(loaded, unread.Path), append(reachable, unread.Path)
		}
	}
	check := func(isSealed, holdsSealed func(*source.File) bool, lack, advice string) {
		suspects := k.filesThat(holdsSealed, reachable)
		if len(suspects) == 0 {
			return
		}
		if needed := k.filesThat(isSealed, slices.Concat(loaded, k.unreadVarsOfHosts())); len(needed) > 0 {
			k.failf("%s, so Ansible cannot read %s; %s", lack, diag.List(needed), advice)
		} else if !k.onlyLists {
			k.warnings = append(k.warnings,
				fmt.Sprintf("%s, so the run fails if it needs what is encrypted in %s", lack, diag.List(suspects)))
		}
	}
	check(yamlsrc.IsGitCrypt, yamlsrc.IsGitCrypt, "the checkout is locked", "run git-crypt unlock")
	if !k.hasVaultPassword {
		holdsVault := func(f *source.File) bool { return strings.Contains(f.Text, vaultHeader) }
		check(yamlsrc.IsVault, holdsVault, "no vault password is given",
			"pass --ask-vault-pass or --vault-password-file")
	}
}

// filesThat returns the names of the files that pass a test.
func (k *checker) filesThat(test func(*source.File) bool, paths []string) (names []string) {
	for _, path := range lists.Unique(paths) {
		if file, err := k.Tree.Read(path); err == nil && test(file) {
			names = append(names, source.Rel(k.Dir, path))
		}
	}
	return names
}

// unreadVarsOfHosts returns the unreadable files in group_vars and host_vars that the run surely loads. Ansible loads
// those of a host when the host gets to its first task.
func (k *checker) unreadVarsOfHosts() (paths []string) {
	hostsByDir := map[string]flow.Hosts{}
	for _, play := range k.run.Plays {
		if k.runsTask(play) {
			hostsByDir[play.Body.Dir] = hostsByDir[play.Body.Dir].Or(play.Hosts.Sure)
		}
	}
	inv := k.run.Inventory
	for dir, hosts := range hostsByDir {
		for _, layer := range inv.GroupLayers(dir, nil) {
			if layer.Unreadable && (hosts.Overlaps(bitset.Of(inv.HostsOf(layer.Group)...)) ||
				layer.Group == inventory.All && !hosts.Empty()) {
				paths = append(paths, layer.Path)
			}
		}
		for h := range hosts.All() {
			if int(h) >= inv.HostCount() || h == flow.Anyone {
				continue
			}
			for _, layer := range inv.HostLayers(dir, h) {
				if layer.Unreadable {
					paths = append(paths, layer.Path)
				}
			}
		}
	}
	slices.Sort(paths)
	return paths
}

// runsTask reports whether the play's hosts surely get to a task, even if its condition then skips it.
func (k *checker) runsTask(play *flow.Play) bool {
	return slices.ContainsFunc(play.Body.Steps, func(step *playbook.Step) bool {
		for outer := step; outer != nil; outer = outer.Parent {
			if outer.OnDemand || outer.Choice != nil || outer.Keywords.Never {
				return false
			}
		}
		return step.Task.Executes() && !play.IsLeftOut(step)
	})
}
