package diff

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// This file finds the plays that a changed file affects although Ansible does not load it for them.

// usesChangedFile notes the changed files that a play may open or that its variables name, and reports whether there
// is one. A program on the controller may read any file that Ansible does not load.
func (r *runImpact) usesChangedFile(play *flow.Play, reads *playReads) bool {
	files := r.files.openedIn(r.new.project)
	var all opened
	all.add(files.by(play.Body))
	for name, byValue := range files.byVariable() {
		if reads.has(name) {
			all.add(byValue)
		}
	}
	for name, paths := range r.files.loose.byVariable {
		if reads.has(name) {
			all.named = append(all.named, paths...)
		}
	}
	nearby := slices.Concat(all.inWords, r.files.loose.outsideRoles)
	if len(nearby) > 0 && (all.runsOnController || all.runsProgram && r.hasLocalHost(play)) {
		all.named = append(all.named, nearby...)
	}
	for _, path := range all.named {
		r.files.noteNamed(path)
	}
	return len(all.named) > 0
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
