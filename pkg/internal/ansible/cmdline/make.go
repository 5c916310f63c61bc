package cmdline

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

var (
	makeInclude    = memo.Regexp(`(?m)^ *[-s]?include\s|\$[({]eval\s`)
	makeExportAll  = memo.Regexp(`(?m)^(export *$|\.EXPORT_ALL_VARIABLES)`)
	makeAssignment = memo.Regexp(`^((?:(?:export|override|private)\s+)*)([^\s:#=?+!]+)\s*(:{1,3}=|[?+!]?=)\s*`)
	makeComment    = memo.Regexp(`(?s)(^|[^\\])#.*`)
	// makeReference matches up to three levels of nested parentheses.
	makeReference = memo.Regexp(`\$(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\{[^{}]*\}|.)`)
)

func (r *reader) makefile() {
	b := r.newBuildFile(".mk", makeInclude().MatchString(r.text.Text))
	b.exportsAll = makeExportAll().MatchString(r.text.Text)
	oneShell := strings.Contains("\n"+r.text.Text, "\n.ONESHELL")
	for _, recipe := range b.parseMakefile() {
		for i, line := range recipe.lines {
			recipe.lines[i] = b.expandMake(line).trimLeft("@-+")
		}
		b.runRecipe(recipe, b.dirs, oneShell, b.expandMake)
	}
}

func (b *buildFile) parseMakefile() (recipes []recipe) {
	inRule, inDefine, conditions := false, false, 0
	for _, line := range b.lines() {
		if strings.HasPrefix(line.Text, "\t") && inRule && !inDefine {
			recipes[len(recipes)-1].lines = append(recipes[len(recipes)-1].lines, line)
			continue
		}
		line = unfold(line, " ").replace(makeComment(), func(w Word) Word {
			return w.Slice(0, strings.Index(w.Text, "#"))
		})
		line = line.trim()
		words, at := strings.Fields(line.Text), makeAssignment().FindStringSubmatchIndex(line.Text)
		targets, rest, isRule := line.cut(":")
		switch {
		case len(words) == 0:
		case inDefine:
			inDefine = words[0] != "endef"
		case words[0] == "define" && len(words) > 1:
			inDefine, b.vars[words[1]] = true, line.unknown()
		case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, strings.Split(words[0], "(")[0]):
			conditions++
		case words[0] == "endif":
			conditions--
		case at != nil:
			name, operator, value := line.Text[at[4]:at[5]], line.Text[at[6]:at[7]], line.from(at[1])
			if operator == "+=" || operator == "!=" {
				value = line.unknown()
			}
			b.define(name, value, operator == "?=" || conditions > 0)
			inRule, b.exported[name] = false, b.exported[name] || strings.Contains(line.Text[:at[3]], "export")
		case words[0] == "export":
			for _, name := range words[1:] {
				b.exported[name] = true
			}
		case isRule:
			prerequisites, inline, _ := rest.cut(";")
			needsOthers := strings.Trim(prerequisites.Text, ":"+blanks) != ""
			inRule, recipes = true, append(recipes, recipe{lines: []Word{inline}, needsOthers: needsOthers})
			if strings.ContainsAny(targets.Text, "./") { // Other targets are nearly always names of jobs, not of files.
				b.writes.mention(targets, targets.Text)
			}
		}
	}
	return recipes
}

// expandMake replaces each $X, $(X) and ${X}. The result of a function is unknown.
func (b *buildFile) expandMake(text Word) Word {
	return text.replace(makeReference(), func(reference Word) Word {
		name, result := strings.Trim(reference.Text[1:], "(){}"), reference.unknown()
		switch value, isSet := b.vars[name]; {
		case name == "$":
			result = reference.from(1)
		case isSet:
			b.vars[name] = result // This is its value if it refers to itself.
			b.nest(func() { result = b.spend(reference, b.expandMake(value)) })
			b.vars[name] = value
		case len(b.dirs) == 1 && (name == "CURDIR" || name == "PWD" || name == "shell pwd"):
			result = reference.standForPath(b.dirs[0])
		}
		return result.defaultIf(reference.IsDefault())
	})
}
