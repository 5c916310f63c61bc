package jinja

import "slices"

// exit is how a body ends.
type exit uint8

const (
	atEnd exit = iota
	byContinue
	byBreak
	perhapsEarly
)

func (r *run) exec(body []Stmt) exit {
	if !r.enter() {
		return byBreak
	}
	defer r.leave()
	for i, stmt := range body {
		how := r.execStmt(stmt)
		if how == perhapsEarly {
			r.branch(body[i+1:], nil)
		}
		if how != atEnd {
			return how
		}
	}
	return atEnd
}

func (r *run) execStmt(stmt Stmt) exit {
	if !r.spend(1) {
		return byBreak
	}
	if r.isDropped(stmt) {
		return atEnd
	}
	switch s := stmt.(type) {
	case *Text:
		if r.out.check == nil {
			r.emit(s.Value)
		}
	case *Output:
		r.out.printing = s.X
		r.emit(r.eval(s.X))
	case *If:
		return r.execIf(s)
	case *For:
		r.execFor(s)
	case *Set:
		r.execSet(s)
	case *Do:
		r.checked(r.eval(s.X))
	case *Macro:
		r.bind(s.Name, &macro{s, r, r.frame, r.scope})
	case *Block:
		return r.execBlock(s)
	case *Include:
		return r.execInclude(s)
	case *Jump:
		if s.Break {
			return byBreak
		}
		return byContinue
	}
	return atEnd
}

// checked fails the template if v is an exception with a Cause.
func (r *run) checked(v any) any {
	if !isRaised(v) {
		return v
	}
	r.failIfCaused(v)
	return Unknown{}
}

func (r *run) failIfCaused(v any) {
	if u, ok := caused(v); ok {
		r.fail(u)
	}
}

func (r *run) execSet(s *Set) {
	v := r.checked(r.stored(s.X))
	if s.Attr == "" {
		r.assign(s.Targets, s.shape, v)
		return
	}
	target, _ := r.local(s.Targets[0])
	r.setAttribute(target, s.Attr, v)
}

func (r *run) execIf(s *If) exit {
	v, t := r.test(s.Cond)
	r.failIfCaused(v)
	switch t {
	case True:
		return r.exec(s.Then)
	case False:
		return r.exec(s.Else)
	}
	return r.branch(s.Then, s.Else)
}

// branch runs both bodies, of which Ansible would run only one.
func (r *run) branch(first, second []Stmt) exit {
	var a, b any
	var aExit, bExit exit
	r.runBothBranches(
		func() { a = r.gather(true, func() { aExit = r.exec(first) }) },
		func() { b = r.gather(true, func() { bExit = r.exec(second) }) },
	)
	r.emit(r.either(a, b))
	if aExit != bExit {
		return perhapsEarly
	}
	return aExit
}

// optionally runs code that may not run, and sets no variable outside itself.
func (r *run) optionally(do func()) {
	var v any
	r.maybeRun(func() { v = r.gather(true, do) })
	r.emit(r.either(v, nil))
}

func (r *run) execFor(s *For) {
	c := call{run: r}
	subject := r.eval(s.X)
	items := c.items(subject)
	if c.failure != nil {
		r.failIfCaused(*c.failure)
	}
	ran := Maybe
	if c.failure != nil || c.unknown {
		r.repeatUnknown(s)
	} else {
		ran = r.repeat(s, subject, items)
	}
	otherwise := func() { r.inFrame(r.frame, func() { r.exec(s.Else) }) }
	switch {
	case s.Else == nil:
	case ran == False:
		otherwise()
	case ran == Maybe:
		r.optionally(otherwise)
	}
}

// repeat runs a loop over known items, and reports whether its body ran.
func (r *run) repeat(s *For, subject any, items []any) (ran Truth) {
	epoch := r.epoch
	own, _ := subject.(*cell)
	changes := own.changeCount()
	items, passes := r.filterItems(s, items)
	counted := !slices.Contains(passes, Maybe)
	for i, item := range items {
		state, how := &loop{items, i, counted}, atEnd
		turn := func() { how = r.turn(s, r.asOf(epoch, item), state) }
		if counted || passes[i] == True {
			ran = True
			turn()
		} else {
			ran = ran.Or(Maybe)
			if r.optionally(turn); how == byBreak {
				how = perhapsEarly
			}
		}
		if how == byBreak {
			break
		}
		if how == perhapsEarly && i+1 < len(items) || own.changeCount() != changes {
			r.repeatUnknown(s)
			break
		}
	}
	return ran
}

// filterItems returns the items that may pass the loop's filter, and whether each does.
func (r *run) filterItems(s *For, items []any) (kept []any, passes []Truth) {
	if s.Filter == nil {
		return items, nil
	}
	for _, item := range items {
		if t := r.passes(s, item); t != False {
			kept, passes = append(kept, item), append(passes, t)
		}
	}
	return kept, passes
}

func (r *run) passes(s *For, item any) (t Truth) {
	if s.Filter == nil {
		return True
	}
	r.inFrame(r.frame, func() {
		var v any
		r.assign(s.Targets, s.shape, item)
		v, t = r.test(s.Filter)
		r.failIfCaused(v)
	})
	return t
}

func (r *run) turn(s *For, item any, state *loop) (how exit) {
	r.inFrame(r.frame, func() {
		r.assign(s.Targets, s.shape, item)
		r.bind("loop", state)
		how = r.exec(s.Body)
	})
	return how
}

// repeatUnknown runs a loop body whose number of iterations is unknown. An iteration that makes a value Unknown may
// enable a branch in the next, so the body then runs a second time. If that loses more, the template's own values are
// forgotten.
func (r *run) repeatUnknown(s *For) {
	loses := func() bool {
		before := r.losses
		r.optionally(func() {
			if r.passes(s, Unknown{}) != False {
				r.turn(s, Unknown{}, &loop{})
			}
		})
		return r.losses != before
	}
	if !loses() {
		return
	}
	risks := len(r.Risks)
	if loses() {
		r.forgetLocals()
	}
	r.dropRisks(risks)
}

// loop is Jinja's loop variable.
type loop struct {
	items   []any
	at      int
	counted bool
}

func (*loop) Force() any { return Unknown{} }

func (l *loop) Index(key any, _ Node) (any, bool) {
	if !l.counted {
		return nil, false
	}
	at, length := int64(l.at), int64(len(l.items))
	switch key {
	case "index":
		return at + 1, true
	case "index0":
		return at, true
	case "revindex":
		return length - at, true
	case "revindex0":
		return length - at - 1, true
	case "first":
		return at == 0, true
	case "last":
		return at == length-1, true
	case "length":
		return length, true
	}
	return nil, false
}
