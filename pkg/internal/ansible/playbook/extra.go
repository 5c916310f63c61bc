package playbook

import (
	"errors"
	"fmt"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// ExtraVars reads one value of -e: name=value words, a YAML or JSON mapping, or @FILE from dir.
// Errors never quote a value.
func (l *Library) ExtraVars(dir, arg string) (*File, error) {
	if name, ok := strings.CutPrefix(arg, "@"); ok {
		file := l.VarsFile(source.Abs(dir, name))
		if file.Problem != "" && file.ProblemKind != diag.Encrypted {
			return nil, fmt.Errorf("--extra-vars: %q %s", name, file.Problem)
		}
		return file, nil
	}
	text := source.NewFile(source.Abs(dir, source.ExtraVarsName), arg)
	if strings.HasPrefix(strings.TrimSpace(arg), "{") {
		root, err := yamlsrc.Parse(text)
		if err != nil || !root.IsMap() {
			return nil, errors.New("--extra-vars: a value that starts with { must be a JSON or YAML mapping")
		}
		return MappedVars(root), nil
	}
	f, words := &File{Path: text.Path}, &Task{Kind: SetFact}
	f.inlineArgs(words, Snippet{Source: arg, file: text})
	for _, word := range words.Args {
		if word.Name != freeForm { // Ansible accepts a word that sets no variable, and ignores it.
			f.define(&f.Vars, word.Name, word.Data)
		}
	}
	if arg != "" && (!strings.Contains(arg, "=") || strings.Contains("/.[", arg[:1])) {
		return nil, errors.New("--extra-vars takes name=value words, a JSON or YAML mapping, or @FILE")
	}
	return f, nil
}

// MappedVars reads a mapping of variables that is part of another file.
func MappedVars(n *yamlsrc.Node) *File {
	f := &File{Path: n.Span().Path()}
	f.Vars = f.vars(n)
	return f
}
