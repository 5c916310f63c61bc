package discover

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Mentions are the first places, of each kind, at which the repository has a name as plain text.
// A Span with no File means that there is none.
type Mentions struct {
	// Header is an INI header in any file, even in a comment, or a line of an inventory that is commented out.
	Header source.Span
	// Word is a whole word in a file that is not interpreted, such as Terraform or a script.
	Word source.Span
	// InPath is such a word that is part of a path or of a dotted name.
	InPath source.Span
	// InManual is the name anywhere in the manual, even in a path.
	InManual source.Span
	// Prose is a whole word in the manual or in a comment.
	Prose source.Span
}

// mentionIndex caches what Workspace.Mentions needs. The zero value is ready to use.
type mentionIndex struct {
	once  sync.Once
	files []textFile
	// likely has the names that are searched for together, since they are used and no inventory has them.
	likely map[string]Mentions
	others memo.Map[string, Mentions]
}

type textFile struct {
	path string
	kind textKind
}

type textKind uint8

const (
	otherText textKind = iota
	codeText
	inventoryText
	proseText
	// roleProse is the manual of a role, whose example inventory says nothing of the project's own.
	roleProse
	// dataText is YAML or JSON that is not interpreted.
	dataText
)

// Mentions searches the repository for a name. The first call reads every file, so ask only if all else has failed.
func (w *Workspace) Mentions(name string) Mentions {
	x := &w.mentions
	x.once.Do(func() {
		x.files = w.textFiles()
		x.likely = w.searchMentions(w.namesNotInInventories())
	})
	if found, ok := x.likely[name]; ok {
		return found
	}
	return x.others.Get(name, func() Mentions { return w.searchMentions([]string{name})[name] })
}

func (w *Workspace) namesNotInInventories() []string {
	var names []string
	for _, p := range w.Projects {
		var used []string
		for _, file := range p.Files {
			for _, use := range p.Index.Uses(file) {
				used = append(used, use.Name)
				if use.Var != "" && !p.Index.Defines(use.Var) {
					used = append(used, use.Var)
				}
			}
		}
		for _, folder := range p.VarsFolders {
			entries, _ := w.Tree.List(folder.Path)
			used = append(used, lists.Map(entries, func(e source.Entry) string { return project.VarsName(p.Config, e) })...)
		}
		names = append(names, slices.DeleteFunc(lists.Unique(used), func(name string) bool {
			return name == "" || slices.ContainsFunc(p.Inventories, func(inv *project.Inventory) bool { return inv.Has(name) })
		})...)
	}
	return lists.Unique(names)
}

// textFiles lists the repository, without what is installed or generated.
func (w *Workspace) textFiles() (files []textFile) {
	kinds := map[string]textKind{}
	for _, path := range w.layout().playbooks {
		kinds[path] = codeText
	}
	for _, p := range w.Projects {
		for _, file := range p.Files {
			kinds[w.Tree.Real(file.Path)] = codeText
		}
		for _, inv := range p.AllInventories() {
			if inv.Snapshot != nil {
				kinds[w.Tree.Real(inv.Snapshot.Path)] = inventoryText
			}
			for _, path := range inv.Files {
				if !inv.Template && !slices.ContainsFunc(inv.Unread, func(u *inventory.Unread) bool { return u.Path == path }) {
					kinds[w.Tree.Real(path)] = inventoryText
				}
			}
		}
	}
	var walk func(dir string, inherited textKind)
	walk = func(dir string, inherited textKind) {
		entries, _ := w.Tree.List(dir)
		for _, entry := range entries {
			switch path := source.Join(dir, entry.Name); {
			case entry.Link || w.ctx.Err() != nil:
			case entry.Kind == source.Folder:
				if owner, _ := w.Foreign(path); w.isForeign(path, entry) && convention.MayBeCacheFolder(entry.Name) ||
					!slices.Contains([]ForeignReason{0, InSubmodule, InRepository}, owner.Reason) {
					continue
				}
				// What a role or a folder of variables holds is for its tasks, and gives the inventory no name.
				if w.isRole(path) || convention.MeantVarsFolder(entry.Name) != "" || convention.IsPayloadFolder(entry.Name) {
					walk(path, codeText)
				} else {
					walk(path, inherited)
				}
			case convention.IsRecord(source.Rel(w.Root, path)) || inventory.HasBinaryExtension(path):
			case convention.IsProse(entry.Name) && inherited == codeText:
				files = append(files, textFile{path, roleProse})
			case convention.IsProse(entry.Name) || entry.Name == "galaxy.yml":
				files = append(files, textFile{path, proseText})
			case convention.HasYAMLExtension(path):
				files = append(files, textFile{path, cmp.Or(kinds[path], inherited, dataText)})
			default:
				files = append(files, textFile{path, cmp.Or(kinds[path], inherited)})
			}
		}
	}
	walk(w.Tree.Real(w.Top()), otherText)
	return files
}

// maxTextSize is the size above which a file is data, and not something that people write.
const maxTextSize = 1 << 20

// readText returns nil for a file that is unreadable, binary or very large.
func (w *Workspace) readText(path string) *source.File {
	if info, err := w.Tree.FS().Stat(path); err != nil || info.Size() > maxTextSize {
		return nil
	}
	file, err := w.Tree.Read(path)
	if err != nil || strings.IndexByte(file.Text, 0) >= 0 {
		return nil
	}
	return file
}

func (w *Workspace) searchMentions(names []string) map[string]Mentions {
	found := make(map[string]Mentions, len(names))
	for _, name := range names {
		found[name] = Mentions{}
	}
	finder, commandLines := source.NewWordFinder(names), map[source.Span]bool{}
	for _, c := range w.layout().commands {
		commandLines[c.Span.File.Line(c.Span.From().Line)] = true
	}
	roles := map[string]bool{}
	for _, role := range w.layout().roles {
		roles[filepath.Base(role)] = true
	}
	for _, inFile := range memo.Parallel(w.mentions.files, func(text textFile) map[string]Mentions {
		file := w.readText(text.path)
		if file == nil {
			return nil
		}
		words := finder.In(file.Span(0, len(file.Text)))
		kind := text.kind
		if kind == dataText { // CI files list roles by name.
			kind, words = otherText, slices.DeleteFunc(words, func(word source.Span) bool { return roles[word.Text()] })
		}
		if len(words) == 0 || kind != codeText && kind != inventoryText && w.isOwnReport(file) {
			return nil
		}
		return mentionsAmong(words, kind, commandLines)
	}) {
		for name, m := range inFile {
			found[name] = found[name].or(m)
		}
	}
	return found
}

func (m Mentions) or(later Mentions) Mentions {
	return Mentions{
		Header: cmp.Or(m.Header, later.Header), Word: cmp.Or(m.Word, later.Word),
		InPath: cmp.Or(m.InPath, later.InPath), InManual: cmp.Or(m.InManual, later.InManual), Prose: cmp.Or(m.Prose, later.Prose),
	}
}

// isOwnReport reports whether a file is a baseline or a saved report, which repeats the names that are missing.
func (w *Workspace) isOwnReport(file *source.File) bool {
	type ruleNames string
	return source.Parsed(file, ruleNames(strings.Join(w.Request.RuleNames, " ")), func(file *source.File) bool {
		return slices.ContainsFunc(w.Request.RuleNames, func(rule string) bool {
			return strings.Contains(file.Text, `"`+rule+`"`) || strings.Contains(file.Text, " ["+rule+"]")
		})
	})
}

var (
	headerEnd = memo.Regexp(`^(:children|:vars)?\][ \t]*([#;].*)?\r?$`)
	// pathEnd makes a word a folder, a file's stem or a label of a longer name.
	pathEnd = memo.Regexp(`^(/|\.\w)`)
)

// maxContext is how much of a line is looked at on each side of a word, so that one endless line stays cheap.
const maxContext = 200

func mentionsAmong(words []source.Span, kind textKind, commandLines map[source.Span]bool) map[string]Mentions {
	found := map[string]Mentions{}
	for _, word := range words {
		text := word.File.Text
		before, after := text[max(word.Start-maxContext, 0):word.Start], text[word.End:min(word.End+maxContext, len(text))]
		before = strings.TrimLeft(before[strings.LastIndexByte(before, '\n')+1:], " \t"+source.BOM)
		after, _, _ = strings.Cut(after, "\n")
		isComment := strings.HasPrefix(before, "#") || strings.HasPrefix(before, ";") || strings.HasPrefix(before, "//") ||
			strings.HasPrefix(before, "{#") || strings.Contains(before, " # ")
		lead := strings.TrimLeft(before, "#;> \t")
		var m Mentions
		if kind == proseText || kind == roleProse {
			m.InManual = word
		}
		switch {
		case lead == "[" && kind != roleProse && headerEnd().MatchString(after):
			m.Header = word
		case strings.HasSuffix(before, "/") || strings.HasSuffix(before, ".") || pathEnd().MatchString(after):
			if kind == otherText && !isComment && !commandLines[word.File.Line(word.From().Line)] {
				m.InPath = word
			}
		case kind == inventoryText && isComment && lead == "" && endsEntry(after):
			m.Header = word
		case kind == proseText || kind == roleProse || isComment:
			m.Prose = word
		case kind == otherText && !commandLines[word.File.Line(word.From().Line)]:
			m.Word = word
		}
		found[word.Text()] = found[word.Text()].or(m)
	}
	return found
}

// endsEntry reports whether text is what follows a name in an inventory: nothing, a colon, or variables.
func endsEntry(text string) bool {
	words := strings.Fields(strings.TrimPrefix(text, ":"))
	return len(words) == 0 || words[0][0] == '#' || strings.Contains(words[0], "=")
}
