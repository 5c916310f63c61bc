package discover

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// stateInventories gives each command its inventory. The sources that a command names replace those that discovery
// grouped together.
func (w *Workspace) stateInventories(l *layout) {
	for _, c := range l.commands {
		switch {
		case len(c.Inventories) == 0:
			c.inventory = w.defaultOf(l, c)
		case c.sources != nil:
			c.inventory = w.stateInventory(l, c)
		}
	}
}

// defaultOf returns the inventory of the ansible.cfg that a command reads, or nil.
func (w *Workspace) defaultOf(l *layout, c *placedCommand) *project.Inventory {
	dir := c.dir
	if c.Config.Text != "" {
		path, ok := w.configFileOf(c)
		if dir = filepath.Dir(path); !ok || filepath.Base(path) != project.ConfigName {
			return nil
		}
	}
	mayWrite := func(path string) bool { return c.mayWrite(w.Top(), path) }
	i := slices.IndexFunc(l.inventories, func(inv *project.Inventory) bool { return inv.Configured && inv.StartDir == dir })
	if i < 0 || slices.ContainsFunc(l.inventories[i].Sources, mayWrite) || mayWrite(filepath.Join(dir, project.ConfigName)) {
		return nil
	}
	return l.inventories[i]
}

// configFileOf returns the file that a command's ANSIBLE_CONFIG names, if it is known and in the repository.
func (w *Workspace) configFileOf(c *placedCommand) (path string, ok bool) {
	if path, ok = c.Config.Path(c.dir); ok && w.Tree.IsDir(path) {
		path = filepath.Join(path, project.ConfigName)
	}
	return path, ok && filepath.IsAbs(path) && source.Within(w.Top(), path) && w.Tree.IsFile(path)
}

// usesOtherConfig reports whether a command may read inv with other settings than those that inv is loaded with.
func (w *Workspace) usesOtherConfig(c *placedCommand, inv *project.Inventory) bool {
	if c.Config.Text == "" {
		return inv.ConfigFile != ""
	}
	path, ok := w.configFileOf(c)
	return !ok || path != cmp.Or(inv.ConfigFile, filepath.Join(inv.StartDir, project.ConfigName))
}

func (w *Workspace) stateInventory(l *layout, c *placedCommand) *project.Inventory {
	inv := withSources(l.inventories, c.sources)
	last := c.sources[len(c.sources)-1]
	isOurs := source.Within(w.Root, last) && len(w.Settings.Inventories) == 0
	if inv != nil && (!inv.Assembled || inv.Template) || !isOurs || w.RoleOf(c.Span.Path()) != "" {
		return inv
	}
	if inv == nil {
		inv = w.newInventory(c.sources, w.StartDir(w.folderOf(last)), "")
		for _, other := range lists.Keep(l.inventories, func(other *project.Inventory) bool { return other.Assembled && !other.Template }) {
			// A folder stands for the files in it, but those in its subfolders may be inventories of their own as well.
			other.Sources = lists.Keep(other.Sources, func(src string) bool {
				return !slices.Contains(c.sources, src) && !slices.Contains(c.sources, filepath.Dir(src))
			})
			if len(other.Sources) == 1 && other.Name == filepath.Dir(last) {
				other.Name = other.Sources[0]
			}
		}
		l.inventories = append(lists.Keep(l.inventories, func(other *project.Inventory) bool { return len(other.Sources) > 0 }), inv)
	}
	if path, ok := w.configFileOf(c); ok && w.usesOtherConfig(c, inv) {
		inv.ConfigFile = path
	}
	inv.Assembled, inv.Evidence, inv.Origin = false, diag.Stated, "named by the command at "+c.Span.Place(w.Dir)
	if w.roleOfPath(inv.Name, w.Root) != "" {
		inv.Evidence = diag.Guessed // It is weighed like any other that was found: tests run their data too.
	}
	return inv
}

// addCommands adds the commands that bear on the project, and the runs that they state.
func (g *pairing) addCommands() {
	w, l := g.w, g.w.layout()
	listed := lists.Keep(g.Inventories, g.isInNamedRun)
	calls := map[string]*project.Call{}
	for _, c := range l.commands {
		call := &project.Call{Span: c.Span, Evidence: diag.Stated, ExtraVars: c.ExtraVars}
		if path := c.Span.Path(); w.RoleOf(path) != "" {
			call.Evidence = diag.Aside
		}
		if dir := cmp.Or(c.dir, c.Span.Path()); w.Covers(c.Span.Path()) && l.projectOf(dir) == g.Dir && source.Within(w.Root, dir) {
			call.Misspelt = c.misspelt
		}
		if c.inventory != nil {
			call.Inventory = withSources(g.Inventories, c.inventory.Sources)
		}
		if c.written != "" && (call.Inventory != nil || g.isAskedFor(c)) {
			g.Unchecked = append(g.Unchecked, c.unchecked(w.Dir))
		}
		if call.Inventory == nil && call.Misspelt == nil {
			continue
		}
		call.Pattern, call.Limit = literalTerms(c.Pattern.Terms()), literalTerms(c.Limit.Terms())
		call.HasUnknownTerms = !c.Pattern.IsLiteral() || !c.Limit.IsLiteral() || strings.Contains(c.Limit.Text, "@")
		isOverridable := len(c.Inventories) == 0 && (c.Open || c.OpenEnvironment) ||
			c.inventory != nil && w.usesOtherConfig(c, c.inventory)
		call.Unsure = isOverridable || len(c.playbooks) < len(c.Playbooks) || c.Program == cmdline.Playbook && len(c.playbooks) == 0
		g.Calls = append(g.Calls, call)
		if call.Inventory == nil || call.Unsure || c.Lists || len(c.playbooks) == 0 || slices.Contains(listed, call.Inventory) {
			continue
		}
		pair := project.Pair{Inventory: call.Inventory, Evidence: call.Evidence, Origin: "the command at " + c.Span.Place(w.Dir)}
		if !call.HasUnknownTerms {
			pair.Limit = cmdline.Pattern(call.Limit)
		}
		if call.Inventory.Evidence == diag.Aside {
			pair.Evidence = diag.Aside
		}
		// Commands that differ only in flags such as --check are one run.
		pair.Tags = c.TagSelection()
		key := fmt.Sprintf("%p %q %d %q %q %v", pair.Inventory, c.playbooks, pair.Evidence, c.Limit.Text,
			cmdline.Texts(c.ExtraVars), pair.Tags)
		if calls[key] == nil {
			pair.Program, pair.ExtraVars = w.Program(c.playbooks[0]).FollowedBy(c.playbooks[1:]), g.readExtraVars(c.dir, c.ExtraVars)
			calls[key], pair.Call = call, call
			g.add(pair)
		}
		call.StatedBy = calls[key]
	}
}

// isAskedFor tells whether the file that may be written is the project's, and the request covers it or the command.
func (g *pairing) isAskedFor(c *placedCommand) bool {
	w := g.w
	return source.Within(w.Root, c.written) && w.layout().projectOf(c.written) == g.Dir && (w.Covers(c.Span.Path()) || w.Covers(c.written))
}

// literalTerms leaves out each @FILE too, since such a file is written for one run, as a .retry file is.
func literalTerms(terms []cmdline.Term) []cmdline.Term {
	return lists.Keep(terms, func(t cmdline.Term) bool { return !strings.Contains(t.Text, cmdline.Unknown) && t.Text[0] != '@' })
}

// readExtraVars reads the values of -e that can be read. A part that is not literal becomes a lookup, whose value no run knows.
// Only a file of variables counts as the project's code, since the others have no place of their own to point at.
func (g *pairing) readExtraVars(dir string, words []cmdline.Word) playbook.Vars {
	vars := playbook.Vars{}
	for _, word := range words {
		text, isFile := strings.ReplaceAll(word.Text, cmdline.Unknown, "{{ lookup('env', 'UNKNOWN') }}"), strings.HasPrefix(word.Text, "@")
		if isFile {
			path, _ := word.Slice(1, len(word.Text)).Path(dir)
			if text = "@" + path; !filepath.IsAbs(path) || !source.Within(g.w.Top(), path) {
				continue
			}
		}
		file, err := g.w.Library.ExtraVars(dir, text)
		if err != nil {
			continue
		}
		if maps.Copy(vars, file.Vars); isFile {
			g.extras.Vars = append(g.extras.Vars, file)
		}
	}
	return vars
}
