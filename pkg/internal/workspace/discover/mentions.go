package discover

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Mentions holds the first place of each kind where a name appears as plain text in the repository. A Span with no File
// means that there is none.
type Mentions struct {
	// Header is an INI header in any file, even in a comment, or a line of an inventory that is commented out.
	Header source.Span
	// Word is a whole word in a file that is not interpreted, such as Terraform or a script.
	Word source.Span
	// InPath is such a word that is part of a path or of a dotted name.
	InPath source.Span
	// InManual is the name anywhere in documentation, even in a path.
	InManual source.Span
	// Prose is a whole word in documentation or in a comment.
	Prose source.Span
}

// mentionIndex caches what Workspace.Mentions needs. The zero value is ready to use.
type mentionIndex struct {
	once   sync.Once
	files  []textFile
	byName memo.Map[string, Mentions]
	// asked counts the distinct names so far.
	asked atomic.Int32
	// likely searches in one pass for the names that code uses and no inventory has.
	likely func() map[string]Mentions
	// rules finds the names of invcheck's rules.
	rules    source.WordFinder
	isReport memo.Map[*source.File, bool]
}

// singleSearches is how many names get a search of their own, which costs a fraction of the pass for all likely names.
const singleSearches = 4

// Mentions searches the repository for a name. The first call reads every file, so use it as a last resort.
func (w *Workspace) Mentions(name string) Mentions {
	x := &w.mentions
	x.once.Do(func() {
		x.files = memo.Parallel(w.textFiles(), func(text textFile) textFile {
			text.file = w.readText(text.path)
			return text
		})
		x.rules = source.NewWordFinder(w.Request.RuleNames)
		x.likely = sync.OnceValue(func() map[string]Mentions { return w.searchMentions(w.namesNotInInventories()) })
	})
	return x.byName.Get(name, func() Mentions {
		if x.asked.Add(1) > singleSearches {
			if found, ok := x.likely()[name]; ok {
				return found
			}
		}
		return w.searchMentions([]string{name})[name]
	})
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
			varsName := func(e source.Entry) string { return project.VarsName(p.Config, e) }
			used = append(used, lists.Map(entries, varsName)...)
		}
		names = append(names, slices.DeleteFunc(lists.Unique(used), func(name string) bool {
			hasName := func(inv *project.Inventory) bool { return inv.Has(name) }
			return name == "" || slices.ContainsFunc(p.Inventories, hasName)
		})...)
	}
	return lists.Unique(names)
}

func (w *Workspace) searchMentions(names []string) map[string]Mentions {
	found := make(map[string]Mentions, len(names))
	for _, name := range names {
		found[name] = Mentions{}
	}
	finder := source.NewWordFinder(names)
	commandLines := map[source.Span]bool{}
	for _, c := range w.layout().commands {
		commandLines[c.Span.File.Line(c.Span.From().Line)] = true
	}
	roles := map[string]bool{}
	for _, role := range w.layout().roles {
		roles[filepath.Base(role)] = true
	}
	for _, inFile := range memo.Parallel(w.mentions.files, func(text textFile) map[string]Mentions {
		file := text.file
		if file == nil {
			return nil
		}
		words := finder.In(file.Span(0, len(file.Text)))
		kind := text.kind
		if kind == dataText { // CI files list roles by name.
			kind = otherText
			words = slices.DeleteFunc(words, func(word source.Span) bool { return roles[word.Text()] })
		}
		if kind == codeText && len(words) > 0 && isLauncher(file) {
			kind = otherText
			words = slices.DeleteFunc(words, isInJinja)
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

// isLauncher reports whether a template or another file for tasks starts Ansible. It is then like a script of the
// project, and may bring an inventory of its own.
func isLauncher(file *source.File) bool {
	return !convention.HasYAMLExtension(file.Path) && strings.Contains(file.Text, "ansible-playbook")
}

// isInJinja reports whether a word is part of an expression or a statement, which uses a name and does not supply it.
func isInJinja(word source.Span) bool {
	before := word.File.Text[max(word.Start-maxContext, 0):word.Start]
	last := func(a, b string) int { return max(strings.LastIndex(before, a), strings.LastIndex(before, b)) }
	return last("{{", "{%") > last("}}", "%}")
}

func (m Mentions) or(later Mentions) Mentions {
	return Mentions{
		Header: cmp.Or(m.Header, later.Header), Word: cmp.Or(m.Word, later.Word),
		InPath: cmp.Or(m.InPath, later.InPath), InManual: cmp.Or(m.InManual, later.InManual),
		Prose: cmp.Or(m.Prose, later.Prose),
	}
}

// isOwnReport reports whether a file is a baseline or a saved report, which repeats the names that are missing.
func (w *Workspace) isOwnReport(file *source.File) bool {
	return w.mentions.isReport.Get(file, func() bool {
		return slices.ContainsFunc(w.mentions.rules.In(file.Span(0, len(file.Text))), func(rule source.Span) bool {
			before, after := file.Text[:rule.Start], file.Text[rule.End:]
			return strings.HasSuffix(before, `"`) && strings.HasPrefix(after, `"`) ||
				strings.HasSuffix(before, " [") && strings.HasPrefix(after, "]")
		})
	})
}

var (
	headerEnd = memo.Regexp(`^(:children|:vars)?\][ \t]*([#;].*)?\r?$`)
	// pathEnd matches the text after a word that is a folder, a file's stem or a label of a longer name.
	pathEnd = memo.Regexp(`^(/|\.\w)`)
)

// maxContext is how many bytes are examined on each side of a word, so that a very long line stays cheap.
const maxContext = 200

func mentionsAmong(words []source.Span, kind textKind, commandLines map[source.Span]bool) map[string]Mentions {
	found := map[string]Mentions{}
	for _, word := range words {
		text := word.File.Text
		before := text[max(word.Start-maxContext, 0):word.Start]
		after := text[word.End:min(word.End+maxContext, len(text))]
		before = strings.TrimLeft(before[strings.LastIndexByte(before, '\n')+1:], " \t"+source.BOM)
		after, _, _ = strings.Cut(after, "\n")
		isComment := strings.HasPrefix(before, "#") || strings.HasPrefix(before, ";") ||
			strings.HasPrefix(before, "//") ||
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
