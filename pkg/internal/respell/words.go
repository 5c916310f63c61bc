package respell

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/source"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

// maxSearched is the size above which a file of no known kind is taken for data, and not read.
const maxSearched = 1 << 20

var (
	yamlExtensions = []string{".yml", ".yaml", ".json"}
	iniExtensions  = []string{".ini", ".cfg", ".toml"}
	// bareInventory matches the names that INI inventories and their samples have in place of an extension.
	bareInventory = regexp.MustCompile(`^(hosts|inventory)[\w-]*(\.ini)?(\.example|\.sample|\.dist)?$`)
)

// searched is a file that holds the old name as a whole word.
type searched struct {
	*source.File
	words []source.Span
	// own is false for a file that is not to be read as the project's code.
	own bool
}

// finds are what a search of the whole tree gives.
type finds struct {
	// files are YAML, INI or templates, and others are not.
	files               []searched
	others, varsFolders []string
}

func (r *renamer) search() finds {
	var found finds
	read := r.readPaths()
	r.w.Walk(func(at string, entry source.Entry, own bool) {
		if entry.Kind == source.Folder && entry.Name == inventory.GroupVarsDir && own {
			found.varsFolders = append(found.varsFolders, at)
		}
		if entry.Kind != source.Regular || entry.Link {
			return
		}
		name := r.rel(at)
		isKnown := read[r.w.Tree.Real(at)] || isYAML(name) || isTemplate(name) || isINI(name) || entry.Name == "Vagrantfile"
		if info, err := r.w.Tree.FS().Stat(at); err != nil || !isKnown && info.Size() > maxSearched {
			return
		}
		file, err := r.w.Tree.Read(at)
		if err != nil || yamlsrc.IsVault(file) || strings.Contains(file.Text, "\x00") {
			return
		}
		switch words := r.wordsIn(file); {
		case len(words) == 0:
		case isKnown || isInTests(name) && inventory.Sniff(r.w.Tree, at) == inventory.Static:
			found.files = append(found.files, searched{file, words, own})
		default:
			found.others = append(found.others, at)
		}
	})
	return found
}

// readPaths returns the resolved paths of the sources and the code that the projects consist of.
func (r *renamer) readPaths() map[string]bool {
	read := map[string]bool{}
	for _, inv := range r.inventories {
		for _, path := range inv.Files {
			read[r.w.Tree.Real(path)] = !inv.Open || inventory.Sniff(r.w.Tree, path) != inventory.Script
		}
	}
	for _, p := range r.w.Projects {
		for _, file := range p.Files {
			read[r.w.Tree.Real(file.Path)] = true
		}
	}
	return read
}

func isYAML(name string) bool {
	return slices.Contains(yamlExtensions, path.Ext(name)) || path.Ext(name) == "" && isUnder(name, inventory.GroupVarsDir, inventory.HostVarsDir)
}

func isINI(name string) bool {
	return slices.Contains(iniExtensions, path.Ext(name)) || bareInventory.MatchString(path.Base(name))
}

func isTemplate(name string) bool {
	return inventory.HasTemplateExtension(name) || isUnder(name, "templates")
}

// wordsIn returns the places where the old name is not part of a longer name.
func (r *renamer) wordsIn(file *source.File) (words []source.Span) {
	for from := 0; ; {
		i := strings.Index(file.Text[from:], r.Old)
		if i < 0 {
			return words
		}
		at := file.Span(from+i, from+i+len(r.Old))
		if from = at.Start + 1; isWholeWord(at) && !r.isInDottedName(at) {
			words, from = append(words, at), at.End
		}
	}
}

func isNameRune(c rune) bool {
	return c == '_' || c == '-' || unicode.IsLetter(c) || unicode.IsDigit(c)
}

// isWholeWord counts a hyphen as part of a word, except in a shell's ${NAME:-word} and Jinja's -%} and -}}.
func isWholeWord(at source.Span) bool {
	before, after := at.File.Text[:at.Start], at.File.Text[at.End:]
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return (!isNameRune(last) || strings.HasSuffix(before, ":-")) &&
		(!isNameRune(next) || strings.HasPrefix(after, "-%}") || strings.HasPrefix(after, "-}}"))
}

// isInDottedName tells whether a word is one label of a host or of another group, as in web.example.com.
func (r *renamer) isInDottedName(at source.Span) bool {
	inName := func(c rune) bool { return c == '.' || isNameRune(c) }
	text := at.File.Text
	name := text[len(strings.TrimRightFunc(text[:at.Start], inName)) : len(text)-len(strings.TrimLeftFunc(text[at.End:], inName))]
	return name != r.Old && slices.ContainsFunc(r.inventories, func(inv *project.Inventory) bool { return inv.Has(name) })
}

var proseBefore = regexp.MustCompile(`^\s*[#;]|\s#\s|^[\s-]*(name|msg):.*\w $`)

// isInProse tells whether a word is in a comment, or inside a task's name or message.
func isInProse(at source.Span) bool {
	return proseBefore.MatchString(at.File.Text[at.File.Line(at.From().Line).Start:at.Start])
}

// inWords deals with the whole words that nothing has claimed so far.
func (r *renamer) inWords(files []searched) {
	type place struct {
		path string
		end  int
	}
	placeOf := func(at source.Span) place { return place{r.w.Tree.Real(at.Path()), at.End} }
	claimed := map[place]bool{}
	for _, e := range r.Edits {
		claimed[placeOf(e.Span)] = true
	}
	for _, l := range r.left {
		claimed[placeOf(l.Span)] = true
	}
	for _, file := range files {
		for _, at := range file.words {
			switch before := file.Text[:at.Start]; {
			case claimed[placeOf(at)]:
			case file.own && r.isMovedPath(at):
				r.edit(at, r.New)
			case !r.Everywhere:
				r.left = append(r.left, Leftover{Span: at, InProse: isInProse(at)})
			case strings.HasSuffix(before, "groups.") && !fitsAfterDot(r.New):
				r.block(at, "the new name needs brackets and quotes here")
			default:
				r.edit(at, r.New)
			}
		}
	}
}

// isMovedPath tells whether a word is in the path of a vars file that moves, as after vars_files or include_vars.
func (r *renamer) isMovedPath(at source.Span) bool {
	if !strings.HasSuffix(at.File.Text[:at.Start], inventory.GroupVarsDir+"/") {
		return false
	}
	for _, m := range r.Moves {
		if name := filepath.Base(m.From); strings.HasPrefix(at.File.Text[at.Start:], name) {
			return true
		}
	}
	return false
}
