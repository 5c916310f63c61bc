package jinja

import "strings"

// output collects the output of a body. As in Ansible, None is omitted and a single value keeps its type.
type output struct {
	count   int
	first   any
	text    text
	hasText bool // so the result is a string, even if every Unknown in it is none
	// check, if set, replaces the collecting: it looks for failures in each value. printing is the current {{ }}.
	check    func(v any, found func(Undefined))
	printing Node
}

// render returns the output of a body that has variables of its own.
func (r *run) render(at Node, body []Stmt) (v any) {
	r.inFrame(r.frame, func() { v = r.gather(r.out != nil && at == r.out.printing, func() { r.exec(body) }) })
	return v
}

// gather returns the output of do. isPrinted says that it only goes into the current output.
func (r *run) gather(isPrinted bool, do func()) any {
	outer, storing := r.out, r.storing
	out := &output{}
	if isPrinted {
		out.check = outer.check
	}
	r.out, r.storing = out, false
	do()
	r.out, r.storing = outer, storing
	return out.value()
}

func (out *output) value() any {
	if out.count <= 1 {
		return out.first
	}
	v := out.text.value()
	if isUnknown(v) && !out.hasText {
		return Unknown{}
	}
	return v
}

func (r *run) emit(v any) {
	if r.out.check != nil {
		r.out.check(v, r.fail)
		return
	}
	v = r.resolve(v)
	switch current := v.(type) {
	case nil:
		return
	case Undefined:
		r.fail(current)
		v = Unknown{}
	case *cell:
		v, _ = r.forceDeep(current, true, func(Undefined) {}) // as it is now; it may change later
	}
	if r.out.count++; r.out.count == 1 {
		r.out.first = v
		return
	}
	if r.out.count == 2 {
		r.emitText(r.out.first)
	}
	r.emitText(v)
}

func (r *run) emitText(v any) {
	c := call{run: r}
	r.out.hasText = r.out.hasText || isText(v)
	c.writeAs(&r.out.text, v, r.Release.PrintsTuples())
	if c.failure != nil {
		r.fail(*c.failure)
	}
}

// fail records that the template stops here, if it gets here.
func (r *run) fail(u Undefined) {
	if r.region != 0 {
		r.risk(u)
	} else {
		r.keep(&r.failure, u)
	}
}

func (r *run) restoreNewlines(v any, count int) any {
	if _, ok := v.(Symbol); ok {
		v = r.force(v)
	}
	if _, ok := v.(Lazy); ok {
		return v
	}
	switch forced := r.force(v).(type) {
	case string:
		return withFinalNewlines(forced, count)
	case Unknown:
		if last := len(forced.Parts) - 1; last > 0 && forced.Parts[last] != "" {
			return Unknown{Parts: append(forced.Parts[:last:last], withFinalNewlines(forced.Parts[last], count))}
		}
	}
	return v
}

func withFinalNewlines(text string, count int) string {
	return text + strings.Repeat("\n", max(0, count-finalNewlines(text)))
}
