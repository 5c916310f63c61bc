package rules

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// renderedTexts returns the templates that a step renders when it runs.
func renderedTexts(step *playbook.Step) []*playbook.Text {
	texts := slices.Clip(step.Task.Texts)
	for _, file := range step.Templates {
		if file.Template != nil {
			texts = append(texts, file.Template)
		}
	}
	return texts
}

// findVariableReads gives, for each variable of the project, those that any of its definitions read.
func (p *pass) findVariableReads() map[string][]string {
	reads := map[string][]string{}
	for _, file := range p.Files {
		for _, v := range file.Defines {
			if v.Data != nil {
				for _, text := range v.Data.Texts {
					reads[v.Name] = append(reads[v.Name], text.Reads...)
				}
			}
		}
	}
	return reads
}

// readsOf returns the variables that a play's tasks may read, themselves or through others.
func (p *pass) readsOf(body *playbook.Body) map[string]bool {
	return p.shared.reads.Get(body, func() map[string]bool {
		read := map[string]bool{}
		var add func(names []string)
		add = func(names []string) {
			for _, name := range names {
				if !read[name] {
					read[name] = true
					add(p.shared.variableReads.Get(struct{}{}, p.findVariableReads)[name])
				}
			}
		}
		for _, step := range body.Steps {
			texts := slices.Concat(renderedTexts(step), step.Task.When, slices.Concat(step.Task.Checks...))
			if loop := step.Task.Loop; loop != nil && loop.Items != nil {
				texts = append(texts, loop.Items.Texts...)
			}
			for _, text := range texts {
				add(text.Reads)
			}
		}
		return read
	})
}

// wordsInCode returns which of some words stand in the project's tasks, templates or values.
func (p *pass) wordsInCode(wanted []string) map[string]bool {
	found := make(map[string]bool, len(wanted))
	for _, word := range wanted {
		found[word] = false
	}
	if len(wanted) == 0 {
		return found
	}
	isBreak := func(r rune) bool { return r < 0x80 && r != '_' && r != '-' && !isAlphanumeric(byte(r)) }
	search := func(text string) {
		for word := range strings.FieldsFuncSeq(text, isBreak) {
			if _, isWanted := found[word]; isWanted {
				found[word] = true
			}
		}
	}
	for _, file := range p.Files {
		if file.Vars == nil && file.Source != nil {
			search(file.Source.Text)
		}
		for _, v := range file.Vars {
			searchValue(v.Data.Written(), search)
		}
	}
	return found
}

// searchValue searches each text in a value, keys too.
func searchValue(v any, search func(string)) {
	switch v := v.(type) {
	case string:
		search(v)
	case []any:
		for _, item := range v {
			searchValue(item, search)
		}
	case *value.Map:
		for key, inner := range v.All() {
			searchValue(key, search)
			searchValue(inner, search)
		}
	}
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }
