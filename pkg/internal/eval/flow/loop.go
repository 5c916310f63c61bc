package flow

import (
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// sampledItems is how many items of a loop are tried in the search for lookups that fail.
const sampledItems = 200

// binding is the item of one loop, inside those of the loops around it.
type binding struct {
	name  string
	value any
	outer *binding
}

// forItems calls act once for each item of the step's loop, or just once if it has none.
// Unless all is set, a long loop is cut short.
func (s scope) forItems(level Level, all bool, act func(scope, Level)) {
	loop := s.step.Task.Loop
	if level == Never {
		return
	}
	if loop == nil {
		act(s, level)
		return
	}
	s.jinja.Steps = MaxSteps
	var list itemList
	list.collect(s, loop)
	if s.spent += MaxSteps - s.jinja.Steps; s.jinja.Steps <= 0 {
		s.exhaust()
	}
	if len(list.failed)+len(s.jinja.Risks) > 0 { // TaskExecutor ignores the failure if the task is skipped.
		risks := s.jinja.Risks
		s.jinja.Risks = nil
		var item any = jinja.Unknown{}
		if len(list.failed) > 0 { // A condition that reads the item fails as the loop does.
			item = list.failed[0]
		}
		level := s.with(loop.Var, item).conditions(s.play.handedDown.conditions(s.step), level)
		s.jinja.Risks = risks
		s.recordFailures(nil, level)
		s.inLoopItems = true
		for _, failed := range list.failed {
			s.fail(failed, level)
		}
		s.inLoopItems = false
	}
	if len(list.failed) > 0 {
		return
	}
	isCutShort := !all && len(list.items) > sampledItems
	if isCutShort {
		list.items = list.items[:sampledItems]
		s.cutLoopShort()
	}
	for i, item := range list.items {
		if s.spent > maxLoopSteps {
			s.exhaust()
			list.incomplete = true
			break
		}
		inner := s.with(loop.Var, item)
		if loop.IndexVar != "" && !list.incomplete {
			inner = inner.with(loop.IndexVar, int64(i))
		}
		act(inner, level)
		s.spent += 1 + MaxSteps - s.jinja.Steps
	}
	if list.incomplete || isCutShort {
		act(s.with(loop.Var, jinja.Unknown{}), min(level, Possible))
	}
}

func (s scope) with(name string, item any) scope {
	s.items = &binding{name: name, value: item, outer: s.items}
	return s
}

// itemList is what is known of a loop's items.
type itemList struct {
	items      []any
	incomplete bool
	failed     []jinja.Undefined
}

// collect imitates TaskExecutor._get_loop_items, and the lookup plugin behind each with_ keyword.
func (l *itemList) collect(s scope, loop *playbook.Loop) {
	terms := s.data(loop.Items)
	plugin := loop.Plugin
	if !loop.IsKeyword && s.jinja.Overrides.Lookups[plugin] {
		plugin = ""
	}
	switch plugin {
	case "list":
		l.add(s, terms, 1)
	case "items":
		l.add(s, terms, 2)
	case "flattened":
		l.add(s, terms, maxNesting)
	case "dict":
		l.addPairs(s, terms)
	case "inventory_hostnames":
		if texts := s.valueNames(terms, Never, maxNesting); texts != nil {
			l.add(s, s.matching(texts), 1)
		}
	default:
		l.addUnknown(s.jinja.Force(terms))
	}
}

// add adds v, with lists opened down to depth.
func (l *itemList) add(s scope, v any, depth int) {
	if depth == 0 {
		l.items = append(l.items, v)
		return
	}
	written := v
	if d, ok := v.(deferred); ok {
		v = d.Force()
	}
	if items, ok := s.jinja.Items(v); ok {
		for _, item := range items {
			l.add(s, item, depth-1)
		}
		return
	}
	switch v := v.(type) {
	case jinja.Unknown:
		if len(v.Parts) == 0 {
			l.addUnknown(v)
		} else {
			l.items = append(l.items, written)
		}
	case jinja.Undefined:
		if d, ok := written.(deferred); ok && v.Cause == nil && len(d.text.Template.Body) > 1 {
			l.items = append(l.items, written)
		} else {
			l.addUnknown(v)
		}
	case hostList:
		l.incomplete = true
		l.items = append(l.items, v.listing().names()...)
	case nil:
	default:
		l.items = append(l.items, v)
	}
}

func (l *itemList) addPairs(s scope, v any) {
	var mappings itemList
	mappings.add(s, v, 2)
	l.incomplete, l.failed = mappings.incomplete, mappings.failed
	for _, item := range mappings.items {
		mapping, ok := item.(*value.Map)
		l.incomplete = l.incomplete || !ok
		for k, v := range mapping.All() {
			pair := new(value.Map)
			pair.Set("key", k)
			pair.Set("value", v)
			l.items = append(l.items, pair)
		}
	}
}

func (l *itemList) addUnknown(v any) {
	l.incomplete = true
	if undefined, ok := v.(jinja.Undefined); ok && undefined.Cause != nil {
		l.failed = append(l.failed, undefined)
	}
}
