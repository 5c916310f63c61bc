package discover

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// assignCommandInventories sets the inventory of each command. The sources that a command names override the grouping
// that discovery guessed.
func (w *Workspace) assignCommandInventories(l *layout) {
	for _, c := range l.commands {
		switch {
		case len(c.Inventories) == 0:
			c.inventory = w.defaultOf(l, c)
		case c.sources != nil:
			c.inventory = w.inventoryOfCommand(l, c)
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
	for _, inv := range l.inventories {
		if inv.Configured && inv.StartDir == dir {
			if slices.ContainsFunc(inv.Sources, mayWrite) || mayWrite(filepath.Join(dir, project.ConfigName)) {
				return nil
			}
			return inv
		}
	}
	return nil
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

func (w *Workspace) inventoryOfCommand(l *layout, c *placedCommand) *project.Inventory {
	inv := withSources(l.inventories, c.sources)
	last := c.sources[len(c.sources)-1]
	isOurs := source.Within(w.Root, last) && len(w.Settings.Inventories) == 0
	if inv != nil && (!inv.Assembled || inv.Template) || !isOurs || w.InactiveKindOf(c.Span.Path()) != "" {
		return inv
	}
	if inv == nil {
		inv = w.newInventory(c.sources, w.StartDir(w.folderOf(last)), "")
		for _, other := range l.inventories {
			if !other.Assembled || other.Template {
				continue
			}
			// A folder replaces the files directly in it. Those in its subfolders may also be inventories of their own.
			other.Sources = lists.Keep(other.Sources, func(src string) bool {
				return !slices.Contains(c.sources, src) && !slices.Contains(c.sources, filepath.Dir(src))
			})
			if len(other.Sources) == 1 && other.Name == filepath.Dir(last) {
				other.Name = other.Sources[0]
			}
		}
		hasSources := func(other *project.Inventory) bool { return len(other.Sources) > 0 }
		l.inventories = append(lists.Keep(l.inventories, hasSources), inv)
	}
	if path, ok := w.configFileOf(c); ok && w.usesOtherConfig(c, inv) {
		inv.ConfigFile = path
	}
	inv.Assembled = false
	inv.Evidence, inv.Origin = diag.Stated, "named by the command at "+c.Span.Place(w.Dir)
	if w.inactiveKindOfPath(inv.Name, w.Root) != "" {
		inv.Evidence = diag.Guessed // Tests run on their own data too, so a command does not show that this is in use.
	}
	return inv
}

// addCommands adds the commands that concern the project, and their runs.
func (g *pairing) addCommands() {
	listed := lists.Keep(g.Inventories, g.isInNamedRun)
	stated := map[string]*project.Call{}
	for _, c := range g.w.layout().commands {
		if c.MustFail { // Whatever is wrong with it may be what it tests.
			continue
		}
		call := g.callOf(c)
		if c.written != "" && (call.Inventory != nil || g.isRequested(c)) {
			g.Unchecked = append(g.Unchecked, c.unchecked(g.w.Dir))
		}
		if call.Inventory == nil && call.Misspelt == nil {
			continue
		}
		g.Calls = append(g.Calls, call)
		isRun := call.Inventory != nil && !call.Unsure && !c.Lists && len(c.playbooks) > 0
		if isRun && !slices.Contains(listed, call.Inventory) {
			g.addRunOf(c, call, stated)
		}
	}
}

// callOf returns a command as this project sees it.
func (g *pairing) callOf(c *placedCommand) *project.Call {
	w, path := g.w, c.Span.Path()
	call := &project.Call{
		Span: c.Span, Evidence: diag.Stated, ExtraVars: c.ExtraVars, Unsure: w.isUnsure(c),
		Pattern: literalTerms(c.Pattern.Terms(g.Config.Release)), Limit: literalTerms(c.Limit.Terms(g.Config.Release)),
		CachesFacts:     ansiblecfg.IsPersistentCache(c.CachePlugin.Text),
		HasUnknownTerms: !c.Pattern.IsLiteral() || !c.Limit.IsLiteral() || strings.Contains(c.Limit.Text, "@"),
	}
	if w.InactiveKindOf(path) != "" {
		call.Evidence = diag.Inactive
	}
	if dir := cmp.Or(c.dir, path); w.Covers(path) && w.layout().projectOf(dir) == g.Dir && source.Within(w.Root, dir) {
		call.Misspelt = c.misspelt
	}
	if c.inventory != nil {
		call.Inventory = withSources(g.Inventories, c.inventory.Sources)
	}
	return call
}

// isUnsure reports whether something unknown may change a command's inventory, settings, playbooks or variables.
func (w *Workspace) isUnsure(c *placedCommand) bool {
	setsAnyVariable := func(word cmdline.Word) bool { return word.Text == cmdline.Unknown }
	return len(c.Inventories) == 0 && (c.Open || c.OpenEnvironment) ||
		c.inventory != nil && w.usesOtherConfig(c, c.inventory) ||
		c.Program == cmdline.Playbook && len(c.playbooks) < max(len(c.Playbooks), 1) ||
		c.Program == cmdline.Playbook && slices.ContainsFunc(c.ExtraVars, setsAnyVariable)
}

// addRunOf adds the run of a call, unless stated has one that differs only in flags such as --check.
func (g *pairing) addRunOf(c *placedCommand, call *project.Call, stated map[string]*project.Call) {
	pair := project.Pair{
		Inventory: call.Inventory, Evidence: call.Evidence, Tags: c.TagSelection(), Call: call,
		Origin: "the command at " + c.Span.Place(g.w.Dir),
	}
	if !call.HasUnknownTerms {
		pair.Limit = cmdline.Pattern(call.Limit)
	}
	if call.Inventory.Evidence == diag.Inactive {
		pair.Evidence = diag.Inactive
	}
	if pair.StartAt = strings.ReplaceAll(c.StartAt.Text, cmdline.Unknown, "*"); pair.StartAt != "" && pair.Tags == nil {
		pair.Tags = playbook.SelectTags([]string{"all"}, nil)
	}
	key := fmt.Sprintf("%p %q %d %q %q %v %q %t", pair.Inventory, c.playbooks, pair.Evidence, c.Limit.Text,
		cmdline.Texts(c.ExtraVars), pair.Tags, pair.StartAt, call.CachesFacts)
	if stated[key] == nil {
		stated[key] = call
		pair.Program = g.w.Program(c.playbooks[0]).FollowedBy(c.playbooks[1:])
		pair.ExtraVars, pair.UnreadVars = g.readExtraVars(c.dir, c.ExtraVars)
		g.add(pair)
	}
	call.StatedBy = stated[key]
}

// isRequested reports whether the file that may be written belongs to the project, and the request covers it or the
// command.
func (g *pairing) isRequested(c *placedCommand) bool {
	w := g.w
	return source.Within(w.Root, c.written) && w.layout().projectOf(c.written) == g.Dir &&
		(w.Covers(c.Span.Path()) || w.Covers(c.written))
}

// literalTerms returns the terms that are known. An @FILE is not, because such a file is usually written for one run.
func literalTerms(terms []cmdline.Term) []cmdline.Term {
	return lists.Keep(terms, func(t cmdline.Term) bool {
		return !strings.Contains(t.Text, cmdline.Unknown) && t.Text[0] != '@'
	})
}

// readExtraVars reads the values of -e. An unknown part becomes a lookup, so that the run does not know it either. Only
// a file of variables counts as the project's code, because the other values have no position to report.
// unread is the last file that cannot be read, or "".
func (g *pairing) readExtraVars(dir string, words []cmdline.Word) (vars playbook.Vars, unread string) {
	vars = playbook.Vars{}
	for _, word := range words {
		text := strings.ReplaceAll(word.Text, cmdline.Unknown, "{{ lookup('env', 'UNKNOWN') }}")
		isFile := strings.HasPrefix(word.Text, "@")
		if isFile {
			path, _ := word.Slice(1, len(word.Text)).Path(dir)
			if text = "@" + path; !filepath.IsAbs(path) || !source.Within(g.w.Top(), path) {
				unread = strings.ReplaceAll(word.Text[1:], cmdline.Unknown, "*")
				continue
			}
		}
		file, err := g.w.Library.ExtraVars(dir, text)
		if isFile && (err != nil || file.Problem != "") {
			unread = word.Text[1:]
		}
		if err != nil {
			continue
		}
		if vars.Override(file.Vars); isFile {
			g.extras.Vars = append(g.extras.Vars, file)
		}
	}
	return vars, unread
}
