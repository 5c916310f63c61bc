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
	var all opened
	all.add(files.by(play.Body))
	for name, byValue := range files.inValues() {
		if reads.has(name) {
			all.add(byValue)
		}
	}
	for name, paths := range r.files.loose.byVariable {
		if reads.has(name) {
			all.named = append(all.named, paths...)
		}
	}
	if all.onHost > all.onController && r.hasLocalHost(play) {
		all.onController = all.onHost
	}
	loose, isUsed := r.files.loose, r.files.noteNamed(all.named)
	switch all.onController {
	case anyFile:
		return r.files.noteNamed(all.inWords, loose.outsideRoles, loose.unloaded) || isUsed || len(loose.known) > 0
	case otherFiles:
		return r.files.noteNamed(all.inWords, loose.outsideRoles) || isUsed
	case namedFiles:
	}
	return isUsed
}

// hasLocalHost reports whether one of a play's hosts may be the controller.
func (r *runImpact) hasLocalHost(play *flow.Play) bool {
	return r.targets(play).Overlaps(r.hostsNamed(r.localHosts()))
}

// localHosts returns localhost's names, and the hosts to which some variable gives a local connection.
func (v *version) localHosts() []string {
	names := []string{"localhost", "127.0.0.1", "::1"}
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
