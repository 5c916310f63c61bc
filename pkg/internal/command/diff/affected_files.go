package diff

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// This file finds the plays that a changed file affects although Ansible does not load it for them.

// usesChangedFile notes the changed files that a play may open or that its variables name, and reports whether there
// is one.
func (r *runImpact) usesChangedFile(play *flow.Play, reads *playReads) bool {
	files := r.files.openedIn(r.new.project)
	opened := files.byPlay(play.Body)
	isUsed := r.files.noteNamed(opened.always)
	if opened.ifLocal.has(hasFiles) && r.hasLocalHost(play) {
		isUsed = r.files.noteNamed(opened.ifLocal)
	}
	for _, byVariable := range []fileSets[string]{files.inValues(), files.byVariable} {
		for name, set := range byVariable {
			if (!isUsed || !set.isNoted) && reads.has(name) { // Finding what a play reads takes long.
				isUsed = r.files.noteNamed(set)
			}
		}
	}
	return isUsed
}

// hasLocalHost reports whether one of a play's hosts may be the controller.
func (r *runImpact) hasLocalHost(play *flow.Play) bool {
	return r.targets(play).Overlaps(r.hostsNamed(r.localHosts()))
}

// localHosts returns localhost's names, and the hosts to which some variable gives a local connection.
func (v *version) localHosts() []string {
	names := inventory.LocalNames()
	isLocal := func(variable inventory.Var) bool {
		return variable.Name == "ansible_connection" && jinja.ShortName(inventory.ScalarText(variable.Value)) == "local"
	}
	for h := range inventory.HostID(v.HostCount()) {
		if slices.ContainsFunc(v.HostLayers(v.project.Dir, h), func(layer inventory.Layer) bool {
			return slices.ContainsFunc(layer.Vars, isLocal)
		}) {
			names = append(names, v.HostName(h))
		}
	}
	return names
}
