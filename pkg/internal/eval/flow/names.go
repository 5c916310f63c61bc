package flow

import (
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// unknownPart marks an unknown part of a name, a pattern or a path.
const unknownPart = "\x00"

func globOf(rendered string) string {
	for strings.Contains(rendered, unknownPart+unknownPart) {
		rendered = strings.ReplaceAll(rendered, unknownPart+unknownPart, unknownPart)
	}
	return strings.ReplaceAll(rendered, unknownPart, "*")
}

// renderNames returns a value as names: one for a string, and one for each item of a list.
// It returns none if a lookup fails.
func (s scope) renderNames(d *playbook.Data, level Level) []string {
	if d == nil {
		return nil
	}
	return s.valueNames(s.data(d), level, maxNesting)
}

// renderName returns a value that should be one name, and records no failure.
func (s scope) renderName(d *playbook.Data) string {
	if names := s.renderNames(d, Never); len(names) == 1 {
		return names[0]
	}
	return unknownPart
}

func (s scope) valueNames(v any, level Level, depth int) []string {
	if d, ok := v.(deferred); ok && depth > 0 {
		return d.renderName(level, depth-1)
	}
	if items, ok := s.jinja.Items(v); ok && depth > 0 {
		var names []string
		for _, item := range items {
			names = append(names, s.valueNames(item, level, depth-1)...)
		}
		return names
	}
	v = s.jinja.Force(v)
	if s.recordFailures(v, level) {
		return nil
	}
	if text, ok := jinja.Str(v); ok {
		return []string{text}
	}
	if unknown, ok := v.(jinja.Unknown); ok && len(unknown.Parts) > 0 {
		return []string{strings.Join(unknown.Parts, unknownPart)}
	}
	return []string{unknownPart}
}

// renderName renders each {{ }} of a text on its own, so that a variable which only the
// command line will give leaves an unknown part in its place, and the rest stays known.
func (d deferred) renderName(level Level, depth int) []string {
	if d.text.Template == nil {
		return []string{unknownPart}
	}
	names, ok := d.scope.render(d.text, func(s scope) any {
		var pieces []string
		for _, stmt := range d.text.Template.Body {
			switch stmt := stmt.(type) {
			case *jinja.Text:
				pieces = append(pieces, stmt.Value)
			case *jinja.Output:
				names := s.valueNames(s.jinja.Expr(stmt.X, s), level, depth)
				if len(d.text.Template.Body) == 1 {
					return names
				}
				if len(names) != 1 {
					names = []string{unknownPart}
				}
				pieces = append(pieces, names[0])
			default:
				return s.valueNames(s.jinja.Template(d.text.Template, s), level, depth)
			}
		}
		return []string{strings.Join(pieces, "")}
	}).([]string)
	if !ok {
		return []string{unknownPart}
	}
	return names
}

// arg returns the first of the named arguments of the step's task. As in ModuleArgsParser and
// get_action_args_with_defaults, one that is written beats those of a template, and these beat module_defaults.
func (s scope) arg(names ...string) (v any, isGiven bool) {
	args := s.step.Task.Args
	if written := args.Get(names...); written != nil {
		return s.data(written), true
	}
	if template := args.Template(); template != nil {
		all := s.jinja.Force(s.data(template))
		mapping, isKnown := all.(*value.Map)
		if _, failed := all.(jinja.Undefined); failed {
			return all, true
		} else if !isKnown {
			return jinja.Unknown{}, true
		}
		for _, name := range names {
			if v, ok := mapping.Get(name); ok {
				return v, true
			}
		}
	}
	fallback := s.step.Defaults().Get(names...)
	return s.data(fallback), fallback != nil
}

// argNames is renderNames for an argument.
func (s scope) argNames(level Level, names ...string) []string {
	if v, isGiven := s.arg(names...); isGiven {
		return s.valueNames(v, level, maxNesting)
	}
	return nil
}
