package discover

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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

// placedCommand is a command with its files found.
type placedCommand struct {
	*cmdline.Command
	// dir is the folder that it is started in, or "" if that cannot be told.
	dir string
	// sources are what its -i name. They are nil unless each of them is known, and is left as it is until the command runs.
	sources []string
	// playbooks are those of its playbooks of which the same holds.
	playbooks []string
	misspelt  []project.MisspeltPath
	inventory *project.Inventory
	// written is the first of its files that another line may write, or "", and writer is that line.
	written string
	writer  source.Span
}

// mayWrite tells whether another line of the command's file may write path, and remembers the first such.
func (p *placedCommand) mayWrite(top, path string) bool {
	writer, ok := p.Writer(source.Rel(top, path))
	if ok && p.written == "" {
		p.written, p.writer = path, writer
	}
	return ok
}

// unchecked says, as seen from dir, which line may write one of the command's files.
func (p *placedCommand) unchecked(dir string) diag.Unchecked {
	reason := fmt.Sprintf("the command on line %d, since line %d may write %q", p.Span.From().Line, p.writer.From().Line, source.Rel(dir, p.written))
	return diag.Unchecked{Path: p.Span.Path(), Reason: reason, Kind: diag.MayBeWritten}
}

// commandFiles returns the files that may hold commands: those of the walk, and those at the top of the repository and in its CI folders.
func (w *Workspace) commandFiles(l *layout) []string {
	paths := slices.Clone(l.files)
	var walk func(dir string, isTop bool)
	walk = func(dir string, isTop bool) {
		entries, _ := w.Tree.List(dir)
		for _, entry := range entries {
			switch path := filepath.Join(dir, entry.Name); {
			case w.Settings.Excluded(path):
			case entry.Kind == source.Regular && (!strings.HasPrefix(entry.Name, ".") || cmdline.IsHidden(entry.Name)):
				paths = append(paths, path)
			case entry.Kind == source.Folder && !entry.Link && !w.isInstalled(path) && (!isTop || cmdline.IsHidden(entry.Name)):
				walk(path, false)
			}
		}
	}
	for _, dir := range slices.Compact([]string{w.Top(), w.Root}) {
		walk(dir, true)
	}
	paths = lists.Keep(paths, cmdline.MayHold)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// findCommands reads the commands that run something, and gives each its folder and its files.
func (w *Workspace) findCommands(l *layout) {
	type outcome struct {
		commands []*cmdline.Command
		err      error
	}
	paths, top := w.commandFiles(l), w.Top()
	type readKey struct{ top string }
	for i, read := range memo.Parallel(paths, func(path string) (o outcome) {
		if file, err := w.Tree.Read(path); err == nil && w.ctx.Err() == nil {
			return source.Parsed(file, readKey{top}, func(file *source.File) (o outcome) {
				o.commands, o.err = cmdline.Read(file, top)
				return o
			})
		}
		return o
	}) {
		if read.err != nil {
			item := diag.Unchecked{Path: paths[i], Reason: "its commands are not checked: " + read.err.Error(), Kind: diag.Unreadable}
			l.unreadCommands = append(l.unreadCommands, item)
		}
		for _, c := range read.commands {
			if !c.NoRun && c.Refused == nil {
				l.commands = append(l.commands, w.place(c, top))
			}
		}
	}
}

func (w *Workspace) place(c *cmdline.Command, top string) *placedCommand {
	p := &placedCommand{Command: c, dir: w.likeliestDir(c)}
	// known returns the path of a word, if that is in the repository and no other line of the command's file may write it.
	known := func(word cmdline.Word) (string, bool) {
		path, ok := word.Path(p.dir)
		return path, ok && filepath.IsAbs(path) && source.Within(top, path) && !w.Settings.Excluded(path) && !p.mayWrite(top, path)
	}
	for _, word := range c.Inventories {
		if path, ok := known(word); ok && w.Tree.Entry(path).Kind != source.Missing {
			p.sources = append(p.sources, path)
		} else if ok && !strings.Contains(word.Text, ",") {
			w.noteMisspelt(p, word, false)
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
			w.noteMisspelt(p, word, true)
		}
	}
	return p
}

// likeliestDir returns the one of a command's folders that has the most of its files, or else of their look-alikes, or else an ansible.cfg.
func (w *Workspace) likeliestDir(c *cmdline.Command) string {
	best, bestRank := "", []int{-1}
	for _, dir := range c.Dirs {
		if !w.Tree.IsDir(dir) {
			continue
		}
		const there, alike, configured = 0, 1, 2
		rank := make([]int, 3)
		for _, word := range slices.Concat(c.Inventories, c.Playbooks) {
			if path, ok := word.Path(dir); ok && w.Tree.Entry(path).Kind != source.Missing {
				rank[there]++
			} else if ok && len(c.Dirs) > 1 && source.Within(dir, path) && project.NearPath(w.Tree, path) != "" {
				rank[alike]++
			}
		}
		if w.Holds(dir, project.ConfigName) {
			rank[configured]++
		}
		if slices.Compare(rank, bestRank) > 0 {
			best, bestRank = dir, rank
		}
	}
	return best
}

// noteMisspelt records a file that is in none of the command's folders, if a look-alike of the right kind is.
// A sample to copy is no look-alike, and a file that git ignores is meant to be missing.
func (w *Workspace) noteMisspelt(p *placedCommand, word cmdline.Word, isPlaybook bool) {
	isThere := func(dir string) bool {
		path, _ := word.Path(dir)
		return w.Tree.Entry(path).Kind != source.Missing
	}
	path, _ := word.Path(p.dir)
	near, from := project.NearPath(w.Tree, path), cmp.Or(p.dir, w.Root)
	if near == "" || near == path || !haveAlikeStems(path, near) || slices.ContainsFunc(p.Dirs, isThere) || convention.IsSampleName(source.Rel(from, near)) || w.IsGitIgnored(path) {
		return
	}
	if isPlaybook && !w.Library.IsPlaybook(near) || !isPlaybook && !w.holdsInventory(near) {
		return
	}
	p.misspelt = append(p.misspelt, project.MisspeltPath{
		Word: word, IsPlaybook: isPlaybook, Name: source.Rel(from, path), Suggestion: source.Rel(from, near), MayBeMade: p.AfterOthers,
	})
}

// haveAlikeStems keeps an extension that two files share from making their names look alike.
func haveAlikeStems(a, b string) bool {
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
	return slices.ContainsFunc(entries, func(e source.Entry) bool { return e.Kind == source.Regular && isSource(filepath.Join(path, e.Name)) })
}
