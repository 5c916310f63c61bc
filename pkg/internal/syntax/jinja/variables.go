package jinja

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// run is the state of one template or expression that is being evaluated.
type run struct {
	*Evaluator
	scope Scope
	frame *frame
	out   *output
	// heritage is that of the innermost template.
	heritage heritage
	// active holds the region in which each running macro or included template began.
	active map[Node]int
	// failure is the Undefined on which the template is certain to fail.
	failure *Undefined

	// region numbers the innermost branch that may not run; it is 0 outside any.
	region, regions int
	// epoch counts the changes that could not be followed. A list or mapping bound in an earlier epoch is Unknown.
	epoch int
	// losses counts the times that something known became Unknown.
	losses int
	// scopeChanged is set once a list or mapping of the Scope may have been changed.
	scopeChanged bool
	// storing is set while a value is evaluated to be kept, so that its lists and mappings are cells.
	storing bool
	cells   int
}

func newRun(e *Evaluator, s Scope) *run { return &run{Evaluator: e, scope: s} }

// frame holds the variables of a template, a loop iteration, a macro call or a block.
type frame struct {
	last   *binding
	parent *frame
}

type binding struct {
	name     string
	v        any
	epoch    int
	previous *binding
}

func (r *run) bind(name string, v any) {
	r.frame.last = &binding{name, v, r.epoch, r.frame.last}
}

// inFrame calls do with new variables on top of those of parent.
func (r *run) inFrame(parent *frame, do func()) {
	outer := r.frame
	r.frame = &frame{parent: parent}
	do()
	r.frame = outer
}

// descend is like inFrame for a macro or an included template. It does not call do for one that
// calls itself in a branch that may not run, since nothing would end that recursion.
func (r *run) descend(callee Node, parent *frame, do func()) {
	region, active := r.active[callee]
	if active && region != r.region {
		r.forgetLocals()
		return
	}
	if !active {
		if r.active == nil {
			r.active = map[Node]int{}
		}
		r.active[callee] = r.region
		defer delete(r.active, callee)
	}
	r.inFrame(parent, do)
}

func (r *run) local(name string) (any, bool) {
	scanned := 0
	for f := r.frame; f != nil; f = f.parent {
		for b := f.last; b != nil; b = b.previous {
			if scanned++; b.name == name {
				r.spend(scanned / scansPerStep)
				return r.asOf(b.epoch, b.v), true
			}
		}
	}
	r.spend(scanned / scansPerStep)
	return nil, false
}

func (r *run) variable(name string) any {
	if v, ok := r.local(name); ok {
		return v
	}
	return r.outerVariable(name)
}

func (r *run) outerVariable(name string) any {
	v := r.scope.Lookup(name)
	if r.scopeChanged {
		return r.unlessMutable(v)
	}
	return v
}

// asOf returns what is still known of a value that was read in epoch.
func (r *run) asOf(epoch int, v any) any {
	if epoch == r.epoch {
		return v
	}
	return r.unlessMutable(v)
}

func (r *run) unlessMutable(v any) any {
	switch v = r.resolve(v); v.(type) {
	case *macro, *module, *loop, omitted, Symbol:
	case []any, *value.Map, Lazy:
		return Unknown{}
	}
	return v
}

// forgetLocals is for code that is not followed and may change what the template has built.
func (r *run) forgetLocals() {
	r.epoch++
	r.losses++
}

// forgetAll is for a change to a value that may be shared with any other.
func (r *run) forgetAll() {
	r.forgetLocals()
	r.scopeChanged = true
}

// maybeRun calls do as code that may not run.
func (r *run) maybeRun(do func()) {
	outer := r.region
	r.regions++
	r.region = r.regions
	do()
	r.region = outer
}

// runBothBranches calls two branches, of which only one would run, and merges the variables that they set.
func (r *run) runBothBranches(first, second func()) {
	f, base := r.frame, r.frame.last
	r.maybeRun(first)
	afterFirst := f.last
	f.last = base
	r.maybeRun(second)
	ways := [2]*binding{afterFirst, f.last}
	var names []string
	for _, b := range ways {
		for ; b != base && r.spend(1+len(names)/scansPerStep); b = b.previous {
			if !slices.Contains(names, b.name) {
				names = append(names, b.name)
			}
		}
	}
	merged := base
	for _, name := range names {
		merged = &binding{name, r.merge(name, ways), r.epoch, merged}
	}
	f.last = merged
}

func (r *run) merge(name string, ways [2]*binding) any {
	values := [2]any{Unknown{}, Unknown{}}
	for i, way := range ways {
		r.frame.last = way
		if v, ok := r.local(name); ok {
			values[i] = v
		}
	}
	if same(values[0], values[1]) {
		return values[0]
	}
	return maybeUndefined{r.Evaluator, values[0], values[1]}
}

// assign unpacks v into names.
func (r *run) assign(names []string, s shape, v any) {
	if s == whole {
		r.bind(names[0], v)
		return
	}
	v = r.force(v)
	r.failIfCaused(v)
	items, _ := v.([]any)
	for i, name := range names {
		if s == unpacked && len(items) == len(names) {
			r.bind(name, items[i])
		} else {
			r.bind(name, Unknown{})
		}
	}
}
