package discover

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// placedCommand is a command with its folder and files resolved.
type placedCommand struct {
	// Command has only the words that are certain. withDefaults also has values that may be overridden.
	*cmdline.Command
	withDefaults *cmdline.Command
	// dir is the folder that it starts in, or "" if that is unknown.
	dir string
	// sources are the values of -i. They are nil unless all are known and no other line may write them.
	sources []string
	// playbooks are those of its playbooks that are known, and that no other line may write.
	playbooks []string
	misspelt  []project.MisspeltPath
	inventory *project.Inventory
	// written is the first of its files that another line may write, or "", and writer is that line.
	written string
	writer  source.Span
}

// mayWrite reports whether another line of the command's file may write path, and records the first such path.
func (p *placedCommand) mayWrite(top, path string) bool {
	writer, ok := p.Writer(source.Rel(top, path))
	if ok && p.written == "" {
		p.written, p.writer = path, writer
	}
	return ok
}

// unchecked reports the line that may write one of the command's files. The path in the reason is relative to dir.
func (p *placedCommand) unchecked(dir string) diag.Unchecked {
	reason := fmt.Sprintf("the command on line %d, since line %d may write %q",
		p.Span.From().Line, p.writer.From().Line, source.Rel(dir, p.written))
	return diag.Unchecked{Path: p.Span.Path(), Reason: reason, Kind: diag.MayBeWritten}
}

// commandFiles returns the files that may hold commands: those that discovery found, and those at the top of the
// repository and in its CI folders. inPipeline holds those that the GitLab pipeline includes.
func (w *Workspace) commandFiles(l *layout) (paths []string, inPipeline map[string]bool) {
	paths = slices.Clone(l.files)
	var walk func(dir string, isTop bool)
	walk = func(dir string, isTop bool) {
		entries, _ := w.Tree.List(dir)
		for _, entry := range entries {
			switch path := filepath.Join(dir, entry.Name); {
			case w.Settings.Excluded(path):
			case entry.Kind == source.Regular && (!strings.HasPrefix(entry.Name, ".") || cmdline.IsHidden(entry.Name)):
				paths = append(paths, path)
			case entry.Kind == source.Folder && !entry.Link && !w.isInstalled(path) &&
				(!isTop || cmdline.IsHidden(entry.Name)):
				walk(path, false)
			}
		}
	}
	for _, dir := range slices.Compact([]string{w.Top(), w.Root}) {
		walk(dir, true)
	}
	inPipeline = w.gitLabPipeline()
	paths = slices.AppendSeq(lists.Keep(paths, cmdline.MayHold), maps.Keys(inPipeline))
	slices.Sort(paths)
	return slices.Compact(paths), inPipeline
}

// findCommands reads the commands that run something, and resolves the folder and files of each.
func (w *Workspace) findCommands(l *layout) {
	type outcome struct {
		commands []*cmdline.Command
		err      error
	}
	paths, inPipeline := w.commandFiles(l)
	top := w.Top()
	type readKey struct {
		top        string
		inPipeline bool
		overridden string
	}
	overrides := sync.OnceValue(func() []string { return w.buildOverrides(paths) })
	for i, read := range memo.Parallel(paths, func(path string) (o outcome) {
		if file, err := w.Tree.Read(path); err == nil && w.ctx.Err() == nil {
			var overridden []string
			if cmdline.IsBuildFile(path) && cmdline.Holds(file) {
				overridden = overrides()
			}
			key := readKey{top, inPipeline[path], strings.Join(overridden, " ")}
			return source.Parsed(file, key, func(file *source.File) (o outcome) {
				if inPipeline[path] {
					o.commands, o.err = cmdline.ReadGitLab(file, top)
				} else {
					o.commands, o.err = cmdline.Read(file, top, overridden...)
				}
				return o
			})
		}
		return o
	}) {
		if read.err != nil {
			reason := "its commands are not checked: " + read.err.Error()
			l.unreadCommands = append(l.unreadCommands, diag.Unchecked{
				Path: paths[i], Reason: reason, Kind: diag.Unreadable,
			})
		}
		for _, c := range read.commands {
			if !c.NoRun && c.Refused == nil && !w.runsOwnScript(c) {
				l.commands = append(l.commands, w.place(c, top))
			}
		}
	}
}

// buildOverrides returns, in order, the variables that any of the files may pass to make or just.
func (w *Workspace) buildOverrides(paths []string) (names []string) {
	for _, path := range paths {
		if file, err := w.Tree.Read(path); err == nil {
			names = append(names, cmdline.BuildOverrides(file)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// runsOwnScript reports whether a command's program is a file of the project that only has Ansible's name.
func (w *Workspace) runsOwnScript(c *cmdline.Command) bool {
	return strings.Contains(c.Executable.Text, "/") && slices.ContainsFunc(c.Dirs, func(dir string) bool {
		path, ok := c.Executable.Path(dir)
		return ok && source.Within(w.Top(), path) && w.Tree.IsFile(path) &&
			!w.isInstalled(filepath.Dir(filepath.Dir(path)))
	})
}

func (w *Workspace) place(withDefaults *cmdline.Command, top string) *placedCommand {
	c := withDefaults.Certain()
	p := &placedCommand{Command: c, withDefaults: withDefaults, dir: w.likeliestDir(c)}
	// known returns the path of a word, if it is in the repository and no other line of the file may write it.
	known := func(word cmdline.Word) (string, bool) {
		path, ok := word.Path(p.dir)
		return path, ok && filepath.IsAbs(path) && source.Within(top, path) &&
			!w.Settings.Excluded(path) && !p.mayWrite(top, path)
	}
	for _, word := range c.Inventories {
		if path, ok := known(word); ok && w.Tree.Entry(path).Kind != source.Missing {
			p.sources = append(p.sources, path)
		} else if ok && !strings.Contains(word.Text, ",") {
			w.recordMisspeltPath(p, word, false)
		}
	}
	if len(p.sources) < len(c.Inventories) {
		p.sources = nil
	}
	for _, word := range c.Playbooks {
		path, ok := known(word)
		if ok && w.isInstalledName(p.dir, word.Text) {
			if installed, err := w.locatePlaybook(p.dir, word.Text); err == nil {
				path = installed
			}
		}
		if ok && w.Tree.IsFile(path) && w.Library.IsPlaybook(path) {
			p.playbooks = append(p.playbooks, path)
		} else if ok {
			w.recordMisspeltPath(p, word, true)
		}
	}
	return p
}

// likeliestDir returns the candidate folder that holds most of a command's files. Ties go to the folder with the most
// similarly named files, and then to one with an ansible.cfg.
func (w *Workspace) likeliestDir(c *cmdline.Command) string {
	files := slices.Concat(c.Inventories, c.Playbooks)
	countFiles := func(counts func(dir, path string) bool) func(dir string) int {
		return func(dir string) int {
			return len(lists.Keep(files, func(word cmdline.Word) bool {
				path, ok := word.Path(dir)
				return ok && counts(dir, path)
			}))
		}
	}
	exists := func(_, path string) bool { return w.Tree.Entry(path).Kind != source.Missing }
	// This lists whole folders, so it is asked only to break a tie.
	isAlike := func(dir, path string) bool {
		return exists(dir, path) || source.Within(dir, path) && project.NearPath(w.Tree, path) != ""
	}
	dirs := lists.Keep(c.Dirs, w.Tree.IsDir)
	if len(dirs) == 0 {
		return ""
	}
	dirs = withHighest(withHighest(dirs, countFiles(exists)), countFiles(isAlike))
	return dirs[max(0, slices.IndexFunc(dirs, func(dir string) bool { return w.Holds(dir, project.ConfigName) }))]
}

// withHighest returns the folders that have the highest score.
func withHighest(dirs []string, score func(dir string) int) []string {
	if len(dirs) == 1 {
		return dirs
	}
	highest := slices.Max(lists.Map(dirs, score))
	return lists.Keep(dirs, func(dir string) bool { return score(dir) == highest })
}

// recordMisspeltPath records a file that is in none of the command's folders, if a file of the right kind has a similar
// name. Samples do not count as similar, and a file that git ignores is expected to be missing.
func (w *Workspace) recordMisspeltPath(p *placedCommand, word cmdline.Word, isPlaybook bool) {
	isThere := func(dir string) bool {
		path, _ := word.Path(dir)
		return w.Tree.Entry(path).Kind != source.Missing
	}
	path, _ := word.Path(p.dir)
	near, from := project.NearPath(w.Tree, path), cmp.Or(p.dir, w.Root)
	if near == "" || near == path || !haveSimilarStems(path, near) || slices.ContainsFunc(p.Dirs, isThere) ||
		convention.IsSampleName(source.Rel(from, near)) || w.MayAppear(path) {
		return
	}
	if isPlaybook && !w.Library.IsPlaybook(near) || !isPlaybook && !w.holdsInventory(near) {
		return
	}
	p.misspelt = append(p.misspelt, project.MisspeltPath{
		Word: word, IsPlaybook: isPlaybook, Name: source.Rel(from, path), Suggestion: source.Rel(from, near),
		MayBeMade: p.AfterOthers,
	})
}

// haveSimilarStems reports whether the names of two files look alike without their extensions.
func haveSimilarStems(a, b string) bool {
	stem := func(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
	_, isAlike := similar.Closest(stem(a), []string{stem(b)})
	return isAlike || stem(a) == stem(b)
}

func (w *Workspace) holdsInventory(path string) bool {
	isSource := func(path string) bool {
		shape := inventory.Sniff(w.Tree, path)
		return shape != inventory.NotInventory && shape != inventory.Template
	}
	if !w.Tree.IsDir(path) {
		return isSource(path)
	}
	entries, _ := w.Tree.List(path)
	return slices.ContainsFunc(entries, func(e source.Entry) bool {
		return e.Kind == source.Regular && isSource(filepath.Join(path, e.Name))
	})
}
