package rewrite

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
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
	// InGitRule is set in a .gitignore or a .gitattributes.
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
	return judgement{Unknown, strings.TrimSuffix(fmt.Sprintf("%q may mean the %s here, %s", j.Old, j.Noun(), where), ", ")}
}

// wordsOf returns the words of a subject's old name that are not among its places, and the unrelated files that hold it.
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
		if !f.bearsOnProject(text.Path) {
			continue
		}
		real := f.w.Tree.Real(text.Path)
		j := wordJudge{f, s, text, f.loaded()[real]}
		isOwn := text.isOwnCode && ReadOnly(f.w, text.Span(0, 0)) == ""
		for _, at := range text.words {
			if !claimed[end{real, at.End}] && !f.isInDottedName(at) {
				found := j.judge(at)
				words = append(words, Word{
					Span: at, Meaning: found.meaning, Why: found.why, InOwnCode: isOwn, InGitRule: text.kind == gitRuleFile,
					IsAddress: addressBefore().MatchString(lineBefore(at)),
				})
			}
		}
	}
	return words, otherFiles
}

// findTextsByName returns, for each name, the files that hold it with only that name's words.
func (f *finder) findTextsByName() map[string][]*searched {
	byName := map[string][]*searched{}
	for _, text := range f.texts {
		parts := map[string]*searched{}
		for _, word := range text.words {
			name := word.Text()
			if parts[name] == nil {
				parts[name] = new(*text)
				parts[name].words, byName[name] = nil, append(byName[name], parts[name])
			}
			parts[name].words = append(parts[name].words, word)
		}
	}
	return byName
}

var readsFile = memo.Regexp(`(?m)^.*(\b(lookup|query|q)\(|\b(script|slurp|cat)\b|@[\w./]|_files?:|_path:).*$`)

// promote sorts the files that hold a name and show no connection with Ansible by themselves.
// It reads those that a script or a lookup mentions, or that set a variable which may hold a name.
func (f *finder) promote(s Subject) (related []*searched, others []string) {
	name := s.Old
	if len(f.unrelated[name]) > 0 {
		f.noteLookups()
	}
	finder := source.NewWordFinder([]string{name})
	for _, at := range f.unrelated[name] {
		rel := f.rel(at)
		isMentioned := f.mentioned[path.Base(rel)] || f.mentioned[path.Base(path.Dir(rel))+"/"]
		isRelated := isMentioned && !documentName().MatchString(rel) || isYAML(rel) && f.setsName(f.flowsOf(s), at, rel)
		if _, isForeign := f.w.Foreign(source.Dir(at)); isForeign {
			continue
		}
		if !isRelated {
			others = append(others, at)
		} else if file, err := f.w.Tree.Read(at); err == nil {
			text := &searched{File: file, kind: scriptFile, words: finder.In(file.Span(0, len(file.Text)))}
			if !isMentioned {
				text.kind = ansibleFile
			}
			related = append(related, text)
		}
	}
	return related, others
}

func (f *finder) findLookups() {
	seen := map[*source.File]bool{}
	for _, file := range f.allCode {
		if file.Source != nil && !seen[file.Source] {
			seen[file.Source] = true
			f.noteMentionedFiles(strings.Join(readsFile().FindAllString(file.Source.Text, -1), "\n"))
		}
	}
}

// setsName reports whether a file has a word that is a variable which may hold a name.
func (f *finder) setsName(fl *flows, at, rel string) bool {
	if len(fl.names) == 0 {
		return false
	}
	file, _ := f.readUncached(at, rel)
	if file == nil {
		return false
	}
	for word := range strings.FieldsFuncSeq(file.Text, func(c rune) bool { return !source.IsNameRune(c) }) {
		if fl.names[variable{name: word}] {
			return true
		}
	}
	return false
}

// maxReach is how far from a word its surroundings are read, so that one endless line costs no more than many short ones.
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
	runsAnsible = memo.Regexp(`(^|[\s/"'(;&|=])(ansible(-(playbook|inventory|pull|console|navigator|runner))?|awx)\s|--limit\b`)
)

func isInPath(at source.Span) bool {
	after := lineAfter(at)
	return pathBefore().MatchString(lineBefore(at)) || pathAfter().MatchString(after) && !inventoryPart().MatchString(after)
}

func (j wordJudge) judge(at source.Span) judgement {
	isComment := commentBefore().MatchString(lineBefore(at))
	switch {
	case j.isVarsPath(at) && (!isComment || j.text.isOwnCode):
		return judgement{meaning: InVarsPath}
	case j.text.kind == gitRuleFile: // Git is asked about every move.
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
	isInFolder := j.text.kind == gitRuleFile && filepath.Base(source.Dir(at.Path())) == j.VarsFolder() &&
		strings.Trim(before, "/!") == ""
	isOtherName := strings.HasPrefix(after, ".") && !varsExtension().MatchString(after)
	return (isInFolder || strings.HasSuffix(before, j.VarsFolder()+"/")) && !isOtherName && !globAfter().MatchString(after)
}

var (
	varsExtension = memo.Regexp(`^\.(ya?ml|json|\*|\{|\s|$)`)
	globAfter     = memo.Regexp(`^([*?\[]|\{\{)`)
)

var (
	tagsBefore     = memo.Regexp(`\s(--tags|--skip-tags|-t)[\s=]+['"]?[\w,-]*$`)
	extraVarBefore = memo.Regexp(`\s(?:-e|--extra-vars)[\s=]+['"]?(?:\w+=\S*\s+)*(\w+)=$`)
	sentenceBefore = memo.Regexp(`^[\s@-]*((echo|printf)\s[^;|&>` + "`" + `]*|(name|description):.*)\w:? $`)
	targetBefore   = memo.Regexp(`^(\.PHONY:)?[\w. -]*$`)
	targetAfter    = memo.Regexp(`^[\w. -]*:([^=]|$)`)
	makefileName   = memo.Regexp(`(?i)makefile$|\.mk$`)
)

func (j wordJudge) inScript(at source.Span) judgement {
	before, after := lineBefore(at), lineAfter(at)
	isTarget := makefileName().MatchString(at.Path()) && targetBefore().MatchString(before) &&
		(targetAfter().MatchString(after) || strings.HasPrefix(before, ".PHONY"))
	switch extra := extraVarBefore().FindStringSubmatch(before); {
	case commentBefore().MatchString(before), sentenceBefore().MatchString(before) && !strings.ContainsAny(after, "|>"):
		return inProse
	case isInPath(at), tagsBefore().MatchString(before):
		return otherThing
	case isTarget && !strings.Contains(at.File.Text, "$@") && !strings.Contains(at.File.Text, "$(@"):
		return otherThing
	case extra != nil:
		return j.inValue(slot{key: extra[1]}.of(variable{name: extra[1]}), at)
	}
	return j.unknown("in a file that may start Ansible or give it input")
}

var keyBefore = memo.Regexp(`(\w+)\s*=[^=]*$`)

// inINI judges a word in an INI or TOML file that is not one of an inventory's names.
func (j wordJudge) inINI(at source.Span) judgement {
	before := lineBefore(at)
	key := keyBefore().FindStringSubmatch(before)
	switch isSource := j.sources()[j.w.Tree.Real(at.Path())] != nil; {
	case !isSource:
		return j.inScript(at)
	case strings.HasPrefix(strings.TrimSpace(lineAfter(at)), "=") && (key != nil || !j.IsHost):
		return otherThing
	case key == nil || strings.Count(before, "{") > strings.Count(before, "}"):
		return j.unknown("")
	}
	return j.inValue(slot{key: key[1]}.of(variable{name: key[1]}), at)
}

func (j wordJudge) inYAML(code *codeFile, at source.Span) judgement {
	worst := inProse
	for _, s := range code.outline.at(at) {
		var found judgement
		if e := code.bySlot[s]; e != nil {
			found = j.inExpression(e, at)
		} else {
			found = j.inText(s, at)
		}
		if found.meaning > worst.meaning {
			worst = found
		}
	}
	return worst
}

func (j wordJudge) inTemplate(code *codeFile, at source.Span) judgement {
	if j.sources()[j.w.Tree.Real(at.Path())] != nil && !commentBefore().MatchString(lineBefore(at)) && !isInPath(at) {
		return j.unknown("in a template of an inventory")
	}
	if len(code.expressions) == 0 {
		return j.inText(slot{kind: argumentSlot}, at)
	}
	return j.inExpression(code.expressions[0], at)
}

var (
	// likeInventory is a line that a task or a template writes into an inventory or a playbook.
	likeInventory = memo.Regexp(`(^|[\s"'=]|\\n)\[$|\b(hosts|limit|inventory\w*)\s*[:=]`)
	// namesVariable is one of Ansible's variables that hold names.
	namesVariable = memo.Regexp(`\b(groups|group_names|ansible_limit|ansible_play_name|inventory_hostnames)\b`)
	hostsVariable = memo.Regexp(`\b(hostvars|inventory_hostname\w*|ansible_play_\w+|play_hosts)\b`)
)

// inText judges a word outside any Jinja tag.
func (j wordJudge) inText(s slot, at source.Span) judgement {
	before := lineBefore(at)
	switch s.kind {
	case messageSlot:
		return inProse
	case otherSlot:
		return otherThing
	case valueSlot:
		return j.inValue(s, at)
	case argumentSlot:
		switch {
		case commentBefore().MatchString(before):
			return inProse
		case runsAnsible().MatchString(before) || s.node != nil && runsAnsible().MatchString(s.node.Text):
			return j.inScript(at)
		case likeInventory().MatchString(before) && !isInPath(at) && (s.node == nil || s.node.Text != at.Text()):
			return j.unknown("in text that may become an inventory or a playbook")
		}
		return otherThing
	case unknownSlot, conditionSlot, targetSlot:
	}
	return j.unknown("")
}

var (
	// hostsKey is a variable or a key whose name says that it picks hosts.
	hostsKey = memo.Regexp(`(?i)(^|_)(limit|pattern|hosts?|targets?|groups?|children|inventory)(_|$)`)
	// termBefore and termAfter stand around a whole value, or a term of a pattern.
	termBefore = memo.Regexp(`(^|[:,&!=\['"{-])\s*$`)
	termAfter  = memo.Regexp(`^\s*($|[:,\[\]'"}#])|^\s+\w+=`)
)

// inValue judges a word in the value of a variable.
func (j wordJudge) inValue(s slot, at source.Span) judgement {
	before := lineBefore(at)
	isTerm := termBefore().MatchString(before) && termAfter().MatchString(lineAfter(at))
	picksHosts := hostsKey().MatchString(s.key) && !strings.Contains(s.key, "security_group")
	isLoaded := j.file != nil || j.sources()[j.w.Tree.Real(at.Path())] != nil
	switch {
	case addressBefore().MatchString(before):
		return otherThing
	case j.flowsOf(j.Subject).names[s.variable]:
		return j.unknown(fmt.Sprintf("since %q is used as the name of a %s", s.variable.name, j.Noun()))
	case runsAnsible().MatchString(before) && j.text.kind != scriptFile && !strings.Contains(before, " -e"):
		return j.unknown("in a command")
	case !isTerm:
	case j.flowsOf(j.Subject).isOpaque && (isLoaded || j.text.kind == scriptFile):
		return j.unknown("since the code takes names from values that cannot be traced")
	case picksHosts && (!isLoaded || j.hasUnreadCode()):
		return j.unknown(fmt.Sprintf("since code that was not read may use %q", s.key))
	}
	return otherThing
}

var addressBefore = memo.Regexp(`\bansible_(ssh_)?host['"]?\s*[:=]\s*['"]?$`)

func (f *finder) findUnreadCode() bool {
	return slices.ContainsFunc(f.w.Projects, func(p *project.Project) bool {
		return slices.ContainsFunc(p.Unchecked, func(u diag.Unchecked) bool { return u.Kind == diag.NotInstalled })
	})
}

func (j wordJudge) inExpression(e *expression, at source.Span) judgement {
	if e.root == nil {
		return j.unknown("in a template that does not parse")
	}
	n := e.leafAt(at)
	switch n.(type) {
	case nil:
		return inProse
	case *jinja.Name:
		return otherThing
	case *jinja.Text:
		return j.inText(e.slot, at)
	}
	fate, operand := e.fateOf(n, j.kind()), e.operandAround(n)
	text := e.source(operand)
	isName := func(v variable) bool { return j.flowsOf(j.Subject).names[v] }
	switch {
	case fate.isName, namesVariable().MatchString(text), j.IsHost && hostsVariable().MatchString(text):
		return j.unknown("in an expression about groups or hosts")
	case slices.ContainsFunc(fate.variables, isName), j.flowsOf(j.Subject).readsName(e, operand):
		return j.unknown("in an expression whose variables are used as the name of a " + j.Noun())
	case j.flowsOf(j.Subject).isOpaque && !isInPath(at) && (len(fate.variables) > 0 || isArgument(e.parents[n])):
		return j.unknown("since the code takes names from values that cannot be traced")
	case fate.isPrinted:
		return inProse
	}
	return otherThing
}

// isArgument reports whether a literal with this parent may be passed to a macro.
func isArgument(parent jinja.Node) bool {
	_, isCall := parent.(*jinja.Call)
	_, isList := parent.(*jinja.List)
	return isCall || isList
}
