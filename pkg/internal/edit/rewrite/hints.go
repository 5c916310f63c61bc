package rewrite

import (
	"path"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// hint is a text that may depend on a name without holding it, and that no parser of invcheck's interprets.
type hint struct {
	path       string
	start, end int
	kind       hintKind
}

type hintKind uint8

const (
	// varsGlob is a glob, a regex or a template for the entries of group_vars or host_vars, with that folder.
	varsGlob hintKind = iota
	// builtArgument is a word with a variable in it, on a line that runs Ansible.
	builtArgument
	// pluginRead is group_names in a plugin.
	pluginRead
	// varsPlugin is where a vars plugin takes the name of a group or a host.
	varsPlugin
	// passedLimit is a --limit that a program follows with anything but a string, or xargs before Ansible.
	passedLimit
	// pathRule is a glob in a file such as .dockerignore.
	pathRule
)

const (
	// scriptVariableText is a variable of a shell or a Makefile, or a field of a format string.
	scriptVariableText = `\$?\{[\w.]+\}|\$\(\w+\)|\$\w+|%s`
	anyVariableText    = `\$?\{\{[^{}]*\}\}|` + scriptVariableText
)

var (
	varsGlobText   = memo.Regexp(`(group|host)_vars/[\w.\[\]-]*(?:(?:[*?]|` + anyVariableText + `)[\w.\[\]-]*)+`)
	scriptVariable = memo.Regexp(anyVariableText)
	argumentText   = memo.Regexp(`(?:[\w./-]|` + scriptVariableText + `)+`)
	pluginName     = memo.Regexp(`(^|[/_])plugins/.*\.py$`)
	pluginClass    = memo.Regexp(`(?m)^class (Action|Filter|Lookup|Test|Vars)Module\b`)
	entityName     = memo.Regexp(`\bin entities\b|\bentities\[|\.get_name\(|\.name\b`)
	limitArgument  = memo.Regexp(`["'](?:--limit|-l)["']\s*,\s*[^"'\s]|--limit[ =](?:["']\s*\+|\$?\{|%s)`)
	programName    = memo.Regexp(`\.(py|rb|pl|js|ts|go)$`)
)

// noteHints records the hints in a file. name is its path from the root.
func (f *finder) noteHints(file *source.File, name string) {
	text := file.Text
	if ruleFileName().MatchString(path.Ext(name)) {
		f.notePathRules(file)
		return
	}
	isPython := path.Ext(name) == ".py"
	if !isPython && !strings.Contains(text, "_vars/") && !strings.Contains(text, "ansible") ||
		documentName().MatchString(name) {
		return
	}
	if strings.Contains(text, "_vars/") {
		for _, at := range varsGlobText().FindAllStringIndex(text, -1) {
			f.hints = append(f.hints, hint{file.Path, at[0], at[1], varsGlob})
		}
	}
	if isPython {
		f.notePlugin(file, name)
	}
	if !strings.Contains(text, "ansible") || !isScript(name, text) && !programName().MatchString(name) {
		return
	}
	if programName().MatchString(name) && strings.Contains(text, "ansible-playbook") {
		for _, at := range limitArgument().FindAllStringIndex(text, -1) {
			f.hints = append(f.hints, hint{file.Path, at[0], at[1], passedLimit})
		}
	}
	offset := 0
	for line := range strings.Lines(text) {
		if strings.Contains(line, "ansible") && runsAnsible().MatchString(line) {
			if i := strings.Index(line, "xargs "); i >= 0 && runsAnsible().MatchString(line[i:]) {
				f.hints = append(f.hints, hint{file.Path, offset + i, offset + i + len("xargs"), passedLimit})
			}
			for _, at := range argumentText().FindAllStringIndex(line, -1) {
				if scriptVariable().MatchString(line[at[0]:at[1]]) {
					f.hints = append(f.hints, hint{file.Path, offset + at[0], offset + at[1], builtArgument})
				}
			}
		}
		offset += len(line)
	}
}

func (f *finder) notePlugin(file *source.File, name string) {
	text := file.Text
	i := strings.Index(text, groupNamesVar)
	if i >= 0 && (pluginName().MatchString(name) || pluginClass().MatchString(text)) {
		f.hints = append(f.hints, hint{file.Path, i, i + len(groupNamesVar), pluginRead})
	}
	if class := strings.Index(text, "class VarsModule"); class >= 0 {
		f.varsPlugins[strings.TrimSuffix(path.Base(name), ".py")] = true
		if at := entityName().FindStringIndex(text[class:]); at != nil {
			f.hints = append(f.hints, hint{file.Path, class + at[0], class + at[1], varsPlugin})
		}
	}
}

func (r *Review) doubtHints(f *finder, s Subject) {
	hasEntry := slices.ContainsFunc(r.Places, func(place Place) bool { return place.Kind == VarsEntryPlace })
	for _, h := range f.hints {
		file, err := f.w.Tree.Read(h.path)
		if err != nil || h.end > len(file.Text) || !f.affectsProject(h.path) {
			continue
		}
		at := file.Span(h.start, h.end)
		isKnown := func(place Place) bool { return isOnSameLine(place.Span, at) }
		switch {
		case commentBefore().MatchString(lineBefore(at)):
		case h.kind == varsGlob && hasEntry && s.matchesOneEntry(at.Text()),
			h.kind == pathRule && r.coversOneName(at, s):
			r.doubt(at, nil, "this path matches only one of %q and %q", s.Old, s.New)
		case h.kind == passedLimit:
			f.untraced = append(f.untraced, at)
		case h.kind == pluginRead && !s.IsHost:
			r.doubt(at, nil, "this plugin reads group_names, so it may depend on the name %q", s.Old)
		case h.kind == varsPlugin:
			r.doubt(at, nil, "this plugin may find variables by the name %q", s.Old)
		case h.kind == builtArgument && canBuild(at.Text(), s.Old) && !slices.ContainsFunc(r.Places, isKnown):
			r.doubt(at, nil, "this can build %q from parts", s.Old)
		}
	}
}

// matchesOneEntry reports whether a varsGlob matches the subject's entry under only one of its two names.
func (s Subject) matchesOneEntry(text string) bool {
	glob, ok := strings.CutPrefix(scriptVariable().ReplaceAllString(text, "*"), s.VarsFolder()+"/")
	differs := func(extension string) bool {
		matches := func(name string) bool {
			return pattern.Glob(glob, name+extension) ||
				pattern.Glob(strings.ReplaceAll(glob, ".*", "*"), name+extension)
		}
		return matches(s.Old) != matches(s.New)
	}
	return ok && slices.ContainsFunc([]string{"", ".yml", ".yaml", ".json"}, differs)
}

// canBuild reports whether a builtArgument has text of its own, and can give a name.
func canBuild(text, name string) bool {
	glob := scriptVariable().ReplaceAllString(text, "*")
	return playbook.IsSpecific(glob) && pattern.Glob(glob, name)
}
