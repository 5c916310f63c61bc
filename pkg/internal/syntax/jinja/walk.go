package jinja

import "iter"

// Walk calls visit for n and, if that returns true, walks each of its children.
func Walk(n Node, visit func(Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	eachChild(n, func(child Node) bool {
		Walk(child, visit)
		return true
	})
}

// Children yields the nodes directly under n, a condition before what it guards.
func Children(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) { eachChild(n, yield) }
}

func eachChild(n Node, yield func(Node) bool) {
	switch n := n.(type) {
	case *List:
		each(yield, n.Items...)
	case *Dict:
		for i, key := range n.Keys {
			if !each(yield, key, n.Values[i]) {
				return
			}
		}
	case *Attr:
		yield(n.X)
	case *Index:
		each(yield, n.X, n.Key)
	case *Slice:
		each(yield, n.X, n.Low, n.High, n.Step)
	case *Call:
		eachOfCall(yield, n.Func, n.Args, n.Kwargs)
	case *Filter:
		eachOfCall(yield, n.X, n.Args, n.Kwargs)
	case *Test:
		eachOfCall(yield, n.X, n.Args, n.Kwargs)
	case *Unary:
		yield(n.X)
	case *Binary:
		_ = (n.chained || yield(n.X)) && yield(n.Y)
	case *Cond:
		each(yield, n.If, n.Then, n.Else)
	case *Capture:
		each(yield, n.Body...)
	case *Template:
		each(yield, n.Body...)
	case *Output:
		yield(n.X)
	case *If:
		_ = yield(n.Cond) && each(yield, n.Then...) && each(yield, n.Else...)
	case *For:
		_ = each(yield, n.X, n.Filter) && each(yield, n.Body...) && each(yield, n.Else...)
	case *Set:
		yield(n.X)
	case *Macro:
		_ = each(yield, n.Defaults...) && each(yield, n.Body...)
	case *Include:
		yield(n.X)
	case *Block:
		each(yield, n.Body...)
	case *Do:
		yield(n.X)
	}
}

func each[N Node](yield func(Node) bool, nodes ...N) bool {
	for _, n := range nodes {
		if n := Node(n); n != nil && !yield(n) {
			return false
		}
	}
	return true
}

func eachOfCall(yield func(Node) bool, subject Expr, args []Expr, kwargs []Kwarg) {
	if !yield(subject) || !each(yield, args...) {
		return
	}
	for _, kwarg := range kwargs {
		if !yield(kwarg.Value) {
			return
		}
	}
}
