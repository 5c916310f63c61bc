package playbook

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// freeForm is the key under which a module's unnamed argument is kept.
const freeForm = ""

// Args are the arguments of a task's module.
type Args []Var

// Get returns the first of the named arguments that is given, or nil.
func (a Args) Get(names ...string) *Data {
	for _, name := range names {
		for _, arg := range a {
			if arg.Name == name {
				return arg.Data
			}
		}
	}
	return nil
}

// Template returns the template that supplies all arguments as a dictionary, or nil.
func (a Args) Template() *Data {
	if all := a.Get(freeForm); all.Text() != nil {
		return all
	}
	return nil
}

func (a Args) literal(names ...string) string {
	s, _ := a.Get(names...).Literal()
	return s.Source
}

// mappedArgs reads arguments that are written as a mapping.
func (f *File) mappedArgs(t *Task, pairs []yamlsrc.Pair) {
	for _, pair := range pairs {
		if t.Module == "assert" && pair.Key.Text == "that" {
			t.That = f.conditions(pair.Value)
			t.Checks = append(t.Checks, t.That)
		} else if t.Module == "debug" && pair.Key.Text == "var" && !jinja.IsTemplated(pair.Value.Text) {
			t.DebugVar = f.debugVar(snippetOf(pair.Value))
		} else if pair.Key.Text == "apply" && t.IsDynamic() {
			t.Args = append(t.Args, Var{Name: "apply", Data: f.data(pair.Value)})
			t.applied = appliedKeywords(pair.Value)
		} else if t.Kind != Other || t.Stops() {
			t.Args = append(t.Args, Var{Name: pair.Key.Text, Data: f.data(pair.Value)})
			if t.Kind == SetFact && jinja.IsTemplated(pair.Key.Text) {
				t.FactNames = append(t.FactNames, f.data(pair.Key))
			}
		} else {
			data := f.templatedData(pair.Value)
			t.Texts = append(t.Texts, data.texts()...)
			t.noteTemplates(pair.Value, data)
		}
	}
}

// fileModules treat a template like any other file, and do not render it.
var fileModules = strings.Fields(`copy stat file fetch slurp find lineinfile replace blockinfile
	synchronize command shell debug`)

// noteTemplates records the .j2 files in an argument of an unknown module, which most likely renders them.
func (t *Task) noteTemplates(n *yamlsrc.Node, data *Data) {
	for i, item := range itemsOf(n) {
		if !strings.HasSuffix(item.Text, ".j2") || slices.Contains(fileModules, t.Module) {
			continue
		}
		if data == nil {
			t.mayRender = append(t.mayRender, plainData(item))
		} else {
			t.mayRender = append(t.mayRender, data.Items()[i])
		}
	}
}

var argName = memo.Regexp(`^[A-Za-z_]\w*=`)

// inlineArgs reads arguments that are written as one string, which may contain `name=value` words.
func (f *File) inlineArgs(t *Task, s Snippet) {
	if t.Module == "debug" {
		for _, word := range splitWords(s) {
			if strings.HasPrefix(word.Source, "var=") {
				t.DebugVar = f.debugVar(unquote(word.slice(len("var="), len(word.Source))))
			}
		}
	}
	if t.Kind == Other && !t.Stops() {
		t.Texts = append(t.Texts, f.stringData(s).Texts...)
		return
	}
	for _, word := range splitWords(s) {
		name := strings.TrimSuffix(argName().FindString(word.Source), "=")
		if name != freeForm {
			word = word.slice(len(name)+1, len(word.Source))
		}
		if word = unquote(word); name == "that" && t.Module == "assert" {
			t.That = []*Text{f.condition(word)}
			t.Checks = append(t.Checks, t.That)
		} else {
			t.Args = append(t.Args, Var{Name: name, Data: f.stringData(word)})
		}
	}
}

// splitWords splits at white space that is outside quotes and Jinja's braces, as split_args does.
func splitWords(s Snippet) []Snippet {
	var words []Snippet
	var quote byte
	start, depth := 0, 0
	text := s.Source + " "
	for i := 0; i < len(text); i++ {
		switch c, pair := text[i], text[i:min(i+2, len(text))]; {
		case pair == "{{" || pair == "{%":
			depth, i = depth+1, i+1
		case depth > 0 && (pair == "}}" || pair == "%}"):
			depth, i = depth-1, i+1
		case i == len(s.Source) || depth == 0 && quote == 0 && strings.IndexByte(" \t\n", c) >= 0:
			if start < i {
				words = append(words, s.slice(start, i))
			}
			start = i + 1
		case depth > 0:
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote && text[i-1] != '\\':
			quote = 0
		}
	}
	return words
}

func unquote(s Snippet) Snippet {
	if n := len(s.Source); n >= 2 && s.Source[0] == s.Source[n-1] && (s.Source[0] == '"' || s.Source[0] == '\'') {
		return s.slice(1, n-1)
	}
	return s
}
