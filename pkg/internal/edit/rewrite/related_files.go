package rewrite

import (
	"path"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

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

var readsFile = memo.Regexp(`\b(lookup|query|q)\(|\b(script|slurp|cat)\b|@[\w./]|_files?:|_path:`)

// readsFileParts has a part of each text that readsFile matches. They rule out most lines far faster than it does.
var readsFileParts = strings.Fields("lookup( query( q( script slurp cat @ _file _path:")

// linesThatReadFiles returns the lines of code that readsFile matches.
func linesThatReadFiles(code string) string {
	var found strings.Builder
	parts := lists.Keep(readsFileParts, func(part string) bool { return strings.Contains(code, part) })
	for line := range strings.Lines(code) {
		isInLine := func(part string) bool { return strings.Contains(line, part) }
		if slices.ContainsFunc(parts, isInLine) && readsFile().MatchString(line) {
			found.WriteString(line)
		}
	}
	return found.String()
}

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
			f.noteMentionedFiles(linesThatReadFiles(file.Source.Text))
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

var (
	documentName = memo.Regexp(`(?i)\.(md|markdown|rst|adoc|html?|svg|log|diff|patch|retry)$|` +
		`(^|/)(readme|license|notice|authors|changelog|changes)[^/]*$|^docs?/.*\.txt$`)
	scriptName = memo.Regexp(`\.(sh|bash|zsh|ps1|mk|just|tf|tfvars|hcl|env|envrc|groovy)$|` +
		`(^|/)((?i:makefile|gnumakefile|justfile)|Jenkinsfile|Vagrantfile|` +
		`Taskfile\.ya?ml|tox\.ini|ansible\.cfg|CODEOWNERS)$`)
	ciName = memo.Regexp(`(^|/)(\.[^/]+\.ya?ml|(azure|bitbucket)-pipelines\.yml)$|` +
		`(^|/)\.(github|gitlab|gitlab-ci|gitea|forgejo|circleci|buildkite|woodpecker|semaphore|ci)/`)
	plainTextName = memo.Regexp(`\.(txt|out|golden|csv|tsv)$`)
	copiedToHosts = memo.Regexp(`(^|/)roles/.*/files/`)
	// aboutInventory is found in a program that starts Ansible, makes an inventory or reads one.
	aboutInventory = memo.Regexp(`(?i)ansible([-_.]\w|://|\s+\S+\s+-)|inventor|hostvars|group_names|\bgroups\b|` +
		`(group|host)_vars|--limit|_plugins/`)
	// likeAnsibleData is found in YAML that may be code, or that may name groups for another tool.
	likeAnsibleData = memo.Regexp(`(?i)\{[{%]|host|group|ansible|inventor|limit|target|pattern|delegate`)
)

func isScript(name, text string) bool {
	isProgram := strings.HasPrefix(text, "#!") && !mayBeTemplate(name)
	mayBeCI := strings.HasPrefix(name, ".") || strings.Contains(name, "/.") || strings.HasSuffix(name, "-pipelines.yml")
	return (isProgram || scriptName().MatchString(path.Base(name)) || mayBeCI && ciName().MatchString(name)) &&
		!copiedToHosts().MatchString(name) && !documentName().MatchString(name)
}

// kindOf returns the kind of a file that no project loads as code.
func (f *finder) kindOf(file *source.File, name string, isSource bool) fileKind {
	switch base := path.Base(name); {
	case ruleFileName().MatchString(name):
		return ruleFile
	case file.Path == f.w.Settings.Baseline:
		return unrelatedFile
	case base == settings.FileName:
		return ansibleFile
	case isScript(name, file.Text) && !f.w.Library.IsPlaybook(file.Path):
		return scriptFile
	case isSource:
		return ansibleFile
	case documentName().MatchString(name) && !isUnder(name, isTemplateFolder), convention.IsBackup(base):
		return unrelatedFile
	case mayBeTemplate(name), isYAML(name) && isUnder(name, convention.IsCodeFolder),
		isYAML(name) && likeAnsibleData().MatchString(file.Text):
		return ansibleFile
	case (convention.IsININame(name) || isUnder(name, convention.IsTestFolder) || cmdline.MayHold(file.Path)) &&
		slices.Contains([]inventory.Shape{inventory.Static, inventory.Template}, inventory.Sniff(f.w.Tree, file.Path)):
		return ansibleFile
	case aboutInventory().MatchString(name), path.Ext(name) == ".txt" && strings.Contains(file.Text, "_vars/"),
		aboutInventory().MatchString(file.Text) && !plainTextName().MatchString(name):
		return scriptFile
	}
	return unrelatedFile
}

var pathInText = memo.Regexp(`[\w.-]+(/[$*{])?`)

// noteMentionedFiles records the words of a text that may be files which it reads, or folders from which it picks one.
func (f *finder) noteMentionedFiles(text string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for _, word := range pathInText().FindAllString(line, -1) {
			f.mentioned[strings.TrimRight(word, "$*{")] = true
		}
	}
}
