package rules

import (
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// reads returns the index of the project's reads of variables.
func (p *pass) reads() *reads.Index { return reads.Of(p.Project.Project) }

// wordsInCode reports which of the wanted words appear in the project's tasks, templates or values.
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

// searchValue calls search for each string in a value, including keys.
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
