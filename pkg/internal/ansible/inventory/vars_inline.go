package inventory

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// InlineVars returns the variables that the sources themselves set: all those of groups, and for each name
// that hosts set, the first such host's. The settings of a Generated inventory count as a source.
func (inv *Inventory) InlineVars() []Var {
	var vars []Var
	for _, g := range inv.groups {
		vars = append(vars, g.vars...)
	}
	vars = inv.appendGeneratedVars(vars)
	var words []piece
	seen := map[string]bool{}
	isNewWord := func(word piece) bool {
		name, _, _ := strings.Cut(word.text, "=")
		return !seen[name]
	}
	for _, a := range inv.assignments {
		switch written := a.vars.(type) { // Most hosts bring no new name, and their values need not be parsed.
		case *iniVars:
			line := piece{written.file.Text[written.start:written.end], int(written.start), int(written.end)}
			if words, _ = appendWords(words[:0], line); !slices.ContainsFunc(words, isNewWord) {
				continue
			}
		case yamlVars:
			if !slices.ContainsFunc(written.mapping.Pairs, func(p yamlsrc.Pair) bool { return !seen[p.Key.Text] }) {
				continue
			}
		}
		for _, v := range a.vars.appendTo(nil) {
			if !seen[v.Name] {
				seen[v.Name], vars = true, append(vars, v)
			}
		}
	}
	return slices.DeleteFunc(vars, func(v Var) bool { return v.Key.File == nil })
}

// CommentedVar is a name=value word in the comment at the end of a host's line in an INI source.
type CommentedVar struct {
	Host       HostID
	Name, Text string
	Key        source.Span
}

// CommentedVars returns the variables in the comments of host lines, where a comment holds nothing else.
func (inv *Inventory) CommentedVars() []CommentedVar {
	var found []CommentedVar
	for _, file := range inv.files {
		if !strings.Contains(file.Text, "#") || yamlsrc.IsVault(file) {
			continue
		}
		start, isHosts := 0, true
		for line := range strings.Lines(file.Text) {
			text := piece{line, start, start + len(line)}.trim()
			if start += len(line); strings.HasPrefix(strings.TrimPrefix(text.text, source.BOM), "[") {
				header, _, _ := strings.Cut(text.text, "]")
				isHosts = !strings.HasSuffix(header, ":vars") && !strings.HasSuffix(header, ":children")
			} else if isHosts && strings.Contains(line, "#") {
				found = append(found, inv.commentedOn(file, text)...)
			}
		}
	}
	return found
}

func (inv *Inventory) commentedOn(file *source.File, line piece) []CommentedVar {
	live, err := appendWords(nil, line)
	if err != nil || len(live) == 0 {
		return nil
	}
	name := strings.TrimPrefix(live[0].text, source.BOM)
	h, isHost := inv.hostByName[name]
	if withoutPort, _, _ := strings.Cut(name, ":"); !isHost && withoutPort+":" != name {
		h, isHost = inv.hostByName[withoutPort]
	}
	comment := line.sub(live[len(live)-1].end-line.start, len(line.text))
	comment = comment.sub(len(comment.text)-len(strings.TrimLeft(comment.text, "# \t")), len(comment.text))
	words, err := appendWords(nil, comment)
	if !isHost || err != nil {
		return nil
	}
	var found []CommentedVar
	for _, word := range words {
		key, text, _ := strings.Cut(word.text, "=")
		if key == "" || text == "" {
			return nil
		}
		found = append(found, CommentedVar{h, key, text, file.Span(word.start, word.start+len(key))})
	}
	return found
}
