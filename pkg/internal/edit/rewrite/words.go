package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Meaning is what is known about a word that is spelled like the old name. A greater one matters more.
type Meaning uint8

const (
	// InProse is a word in a comment or a message.
	InProse Meaning = iota
	// OtherThing is a word that is known to mean something else, such as a role, a tag or a package.
	OtherThing
	// InVarsPath is the name of an entry of group_vars or host_vars, in a path.
	InVarsPath
	// Unknown is a word that may mean the group or host. Every word is this unless something shows otherwise.
	Unknown
)

// Word is a name that stands as a whole word where it is not known to be a group or a host.
type Word struct {
	Span    source.Span
	Meaning Meaning
	// Why says why an Unknown word may mean the name.
	Why string
	// InOwnCode is set in the project's own YAML, JSON, INI, TOML and templates.
	InOwnCode bool
	// InGitRule is set in a .gitignore or a .gitattributes of a repository.
	InGitRule bool
	// IsAddress is set in the value of ansible_host.
	IsAddress bool
}

// wordJudge decides what the words in one file mean.
type wordJudge struct {
	*finder
	Subject
	text *searched
	// file is nil for a file that no project loads.
	file *loadedFile
}

// judgement is a meaning, and the reason for an Unknown one.
type judgement struct {
	meaning Meaning
	why     string
}

var (
	inProse    = judgement{meaning: InProse}
	otherThing = judgement{meaning: OtherThing}
)

func (j wordJudge) unknown(where string) judgement {
	return judgement{
		Unknown,
		strings.TrimSuffix(fmt.Sprintf("%q may mean the %s here, %s", j.Old, j.Noun(), where), ", "),
	}
}

// wordsOf returns the words of a subject's old name that are not among its places, and the unrelated files that hold
// it.
func (f *finder) wordsOf(s Subject) (words []Word, otherFiles []string) {
	type end struct {
		path   string
		offset int
	}
	claimed := map[end]bool{}
	for _, place := range f.Of(s.Old) {
		if place.Kind.Spells() && !place.Span.IsName() {
			claimed[end{f.w.Tree.Real(place.Span.Path()), place.Span.End}] = true
		}
	}
	related, otherFiles := f.promote(s)
	for _, text := range slices.Concat(f.textsByName()[s.Old], related) {
		if !f.affectsProject(text.Path) {
			continue
		}
		real := f.w.Tree.Real(text.Path)
		j := wordJudge{f, s, text, f.loaded()[real]}
		isOwn := text.isOwnCode && ReadOnly(f.w, text.Span(0, 0)) == ""
		for _, at := range text.words {
			if !claimed[end{real, at.End}] && !f.isInDottedName(at) {
				found := j.judge(at)
				words = append(words, Word{
					Span:      at,
					Meaning:   found.meaning,
					Why:       found.why,
					InOwnCode: isOwn,
					InGitRule: f.isAskedOfGit(text.Path),
					IsAddress: addressBefore().MatchString(lineBefore(at)),
				})
			}
		}
	}
	return words, otherFiles
}

// maxReach is how far from a word its surroundings are read, so that one endless line costs no more than many short
// ones.
const maxReach = 400

func lineBefore(at source.Span) string {
	before := at.File.Text[max(at.Start-maxReach, 0):at.Start]
	return strings.TrimPrefix(before[strings.LastIndexByte(before, '\n')+1:], source.BOM)
}

func lineAfter(at source.Span) string {
	after, _, _ := strings.Cut(at.File.Text[at.End:min(at.End+maxReach, len(at.File.Text))], "\n")
	return strings.TrimSuffix(after, "\r")
}

// isInDottedName reports whether a word is one label of a host or of another group, as in web.example.com.
func (f *finder) isInDottedName(at source.Span) bool {
	inName := func(c rune) bool { return c == '.' || source.IsNameRune(c) }
	before, after := lineBefore(at), lineAfter(at)
	head := before[len(strings.TrimRightFunc(before, inName)):]
	tail := after[:len(after)-len(strings.TrimLeftFunc(after, inName))]
	name := head + at.Text() + tail
	return name != at.Text() && f.dottedNames.Get(name, func() bool {
		return slices.ContainsFunc(f.Inventories, func(inv *project.Inventory) bool { return inv.Has(name) })
	})
}

var (
	commentBefore = memo.Regexp(`^\s*(#|;|//)|^[^'"]*(("[^"]*"|'[^']*')[^'"]*)*\s#\s`)
	// pathBefore and pathAfter make a word part of a path, a file name or a domain name.
	pathBefore = memo.Regexp(`[\w.})]/$|(^|[\s"'=:])/\w+/$`)
	pathAfter  = memo.Regexp(`^(/[\w${*]|/$|\.[a-z][a-z0-9]{1,7}\b)`)
	// inventoryPart follows a group's name in the output of ansible-inventory.
	inventoryPart = memo.Regexp(`^\.(hosts|children|vars)\b`)
	// runsAnsible is found in a command that may pick hosts from the inventory.
	runsAnsible = memo.Regexp(`(^|[\s/"'(;&|=])` +
		`(ansible(-(playbook|inventory|pull|console|navigator|runner))?|awx)\s|--limit\b`)
)

func isInPath(at source.Span) bool {
	after := lineAfter(at)
	return pathBefore().MatchString(lineBefore(at)) ||
		pathAfter().MatchString(after) && !inventoryPart().MatchString(after)
}

func (j wordJudge) judge(at source.Span) judgement {
	isComment := commentBefore().MatchString(lineBefore(at))
	switch {
	case j.isVarsPath(at) && (!isComment || j.text.isOwnCode):
		return judgement{meaning: InVarsPath}
	case j.text.kind == ruleFile: // Every rule is tried on every move.
		return otherThing
	case j.text.kind == scriptFile:
		return j.inScript(at)
	}
	var file *playbook.File
	if j.file != nil {
		file = j.file.File
	}
	code := j.code(j.text.File, file)
	switch {
	case code.isTemplate && j.text.problem == "":
		return j.inTemplate(code, at)
	case code.outline != nil:
		return j.inYAML(code, at)
	case isComment:
		return inProse
	case j.text.problem != "":
		return judgement{Unknown, fmt.Sprintf("this may name %q, in a file that %s", j.Old, j.text.problem)}
	}
	return j.inINI(at)
}

// isVarsPath reports whether a word names an entry of group_vars or host_vars, as in group_vars/web/vault.yml.
func (j wordJudge) isVarsPath(at source.Span) bool {
	before, after := lineBefore(at), lineAfter(at)
	isInFolder := j.text.kind == ruleFile && filepath.Base(source.Dir(at.Path())) == j.VarsFolder() &&
		strings.Trim(before, "/!") == ""
	isOtherName := strings.HasPrefix(after, ".") && !varsExtension().MatchString(after)
	return (isInFolder || strings.HasSuffix(before, j.VarsFolder()+"/")) && !isOtherName &&
		!globAfter().MatchString(after)
}

var (
	varsExtension = memo.Regexp(`^\.(ya?ml|json|\*|\{|\s|$)`)
	globAfter     = memo.Regexp(`^([*?\[]|\{\{)`)
)
