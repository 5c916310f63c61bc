package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

const moveItUp = "put it on a line of its own, above"

var iniSectionHeader = memo.Regexp(`^\s*\[[^\]\s]+\]`)

// misreading describes how Ansible reads a suppression that it does not treat as a comment. It is zero for a real
// comment.
type misreading struct{ effect, advice string }

// misreadComments returns the test for the language of file.
func misreadComments(file *source.File) func(*suppression) misreading {
	if cmdline.Holds(file) { // The shell treats it as a comment, even inside a YAML string.
		return func(*suppression) misreading { return misreading{} }
	}
	if convention.IsJinjaTemplate(file.Path) {
		return misreadInTemplate
	}
	if filepath.Base(file.Path) == "ansible.cfg" {
		return misreadInConfig
	}
	if top, _ := yamlsrc.Parse(file); top.IsMap() || convention.HasYAMLExtension(file.Path) {
		return func(s *suppression) misreading { return misreadInYAML(s, top) }
	}
	return misreadInINI
}

func misreadInTemplate(s *suppression) misreading {
	if s.opener != "{#" {
		return misreading{"it is copied to the template's output", "write it between {# and #}"}
	}
	return misreading{}
}

func misreadInConfig(s *suppression) misreading {
	if s.isTrailing() && s.opener != ";" {
		return misreading{"it becomes part of the setting's value", moveItUp}
	}
	return misreading{}
}

func misreadInYAML(s *suppression, top *yamlsrc.Node) misreading {
	if s.opener != "{#" && inScalar(top, s.span.Start, map[*yamlsrc.Node]bool{}) {
		return misreading{"it is part of a YAML string", "write it with #, above the string's key"}
	}
	return misreading{}
}

func inScalar(n *yamlsrc.Node, offset int, seen map[*yamlsrc.Node]bool) bool {
	if n == nil || seen[n] {
		return false
	}
	if n.Kind == yamlsrc.Scalar {
		span := n.Span()
		return span.Start <= offset && offset < span.End
	}
	seen[n] = true
	return slices.ContainsFunc(n.Items, func(item *yamlsrc.Node) bool { return inScalar(item, offset, seen) }) ||
		slices.ContainsFunc(n.Pairs, func(pair yamlsrc.Pair) bool { return inScalar(pair.Value, offset, seen) })
}

func misreadInINI(s *suppression) misreading {
	switch {
	case s.opener == "{#" || !s.isTrailing() || isCommentLine(s.before):
	case !iniSectionHeader().MatchString(s.before) && underVarsSection(s):
		return misreading{"in a :vars section it is read with the value", moveItUp}
	case s.opener == ";":
		return misreading{"only # starts a comment in the middle of a line", "write it with #"}
	}
	return misreading{}
}

func underVarsSection(s *suppression) bool {
	for n := s.line - 1; n > 0; n-- {
		if header := iniSectionHeader().FindString(s.span.File.Line(n).Text()); header != "" {
			return strings.HasSuffix(header, ":vars]")
		}
	}
	return false
}
