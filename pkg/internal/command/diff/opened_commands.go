package diff

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// This file finds the changed files that a command names, itself or through variables and scripts.

// computedWord starts a word of a command that may be a path, and that a shell or another program gives.
// A path that starts with a folder's name is found by that name.
var computedWord = memo.Regexp(`(?m)(?:^|[^:]\s|<)["']?(?:\./|\{\{\s*playbook_dir\s*\}\}/)?` +
	`(?:\x60|\$\(|\$\{?\w+\}?"?/[$*]|\*[/.]|\{\{[^}]*\.stdout)`)

// byCommand returns what a command may open, itself or through the scripts that it names. Those may be in one of dirs,
// of which the first is the playbook's.
func (o *openedFiles) byCommand(text string, dirs []string) opened {
	named := setOf()
	o.readCommand(named, text, dirs)
	// An installed tool may read any file that is not Ansible's. A bare folder means little on another machine.
	ifLocal := setOf(named, o.outsideRoles, o.foldersAmongWords(text), o.allIf(named.has(runsInPlace)))
	// A command that is written for any host cannot count on the repository's being there.
	ifSent := setOf(ifLocal, o.allIf(named.has(runsProgram) || computedWord().MatchString(text)))
	return opened{always: named, ifLocal: ifLocal, ifSent: ifSent}
}

// readCommand adds to a set what a command or a script names. Its scripts may be in one of dirs, of which the first is
// the playbook's, or at the top of the repository. It returns the words that may be scripts.
func (o *openedFiles) readCommand(to *fileSet, text string, dirs []string) (paths []string) {
	dir := dirs[0]
	readValues := func(to *fileSet, values string) { // A task of any role may read them.
		for _, word := range o.readCommand(to, values, dirs[:1]) {
			to.include(o.roleScripts.get(inDir[string]{word, dir}, func(s *fileSet) {
				for _, path := range o.roleFiles()[tailOf(word)] {
					s.include(o.script(path, dir))
				}
			}))
		}
	}
	for _, word := range o.readWords(to, text, dir, readValues) {
		if strings.HasSuffix(word, "ansible-inventory") || strings.HasSuffix(word, "ansible-playbook") {
			to.include(o.known)
		}
		if word == "make" {
			paths = append(paths, "Makefile")
		} else if strings.ContainsAny(word, "/.") && !convention.HasYAMLExtension(word) && !isDocument(word) {
			paths = append(paths, word)
		}
	}
	for _, from := range append(slices.Clip(dirs), o.top) {
		for _, word := range paths {
			inFiles := source.Abs(source.Join(from, "files"), word)
			to.include(o.script(source.Abs(from, word), dir), o.script(inFiles, dir))
		}
	}
	return paths
}

// maxScriptSize is the size above which a file that a command names is data, such as a dump, and names no others.
const maxScriptSize = 1 << 20

var programName = memo.Regexp(`(?:\.(?:sh|bash|zsh|ps1|py|rb|pl|php|js|ts|go|mk)|Makefile)$`)

// script returns what a text file of the repository names, if a playbook in dir runs it.
func (o *openedFiles) script(path, dir string) *fileSet {
	if !source.Within(o.top, path) || !o.tree.IsFile(path) {
		return nil
	}
	return o.scripts.get(inDir[string]{path, dir}, func(s *fileSet) {
		if size, err := o.tree.Size(path); err != nil || size > maxScriptSize {
			return
		}
		file, err := o.tree.Read(path)
		if err != nil || strings.IndexByte(file.Text, 0) >= 0 {
			return
		}
		if strings.HasPrefix(file.Text, "#!") || programName().MatchString(path) {
			if s.mark(runsProgram); !strings.Contains(source.Rel(o.top, path), "files/") {
				s.mark(runsInPlace)
			}
		}
		o.readCommand(s, file.Text, []string{dir, source.Dir(path)})
	})
}

func (o *openedFiles) findRoleFiles() map[string][]string {
	byPath := map[string][]string{}
	for _, role := range reads.Of(o.project).Roles() {
		for _, path := range filesUnder(o.tree, role.Dir) {
			inRole := source.Rel(role.Dir, path)
			for _, word := range lists.Unique([]string{inRole, strings.TrimPrefix(inRole, "files/")}) {
				byPath[word] = append(byPath[word], path)
			}
		}
	}
	return byPath
}
