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

func eachChild(n Node, yield func(Node) bool) bool {
	switch n := n.(type) {
	case *List:
		return each(yield, n.Items...)
	case *Dict:
		for i, key := range n.Keys {
			if !each(yield, key, n.Values[i]) {
				return false
			}
		}
	case *Attr:
		return yield(n.X)
	case *Index:
		return each(yield, n.X, n.Key)
	case *Slice:
		return each(yield, n.X, n.Low, n.High, n.Step)
	case *Call:
		return eachOfCall(yield, n.Func, n.Args, n.Kwargs)
	case *Filter:
		return eachOfCall(yield, n.X, n.Args, n.Kwargs)
	case *Test:
		return eachOfCall(yield, n.X, n.Args, n.Kwargs)
	case *Unary:
		return yield(n.X)
	case *Binary:
		return (n.chained || yield(n.X)) && yield(n.Y)
	case *Cond:
		return each(yield, n.If, n.Then, n.Else)
	case *Capture:
		return each(yield, n.Body...)
	case *Template:
		return each(yield, n.Body...)
	case *Output:
		return yield(n.X)
	case *If:
		return yield(n.Cond) && each(yield, n.Then...) && each(yield, n.Else...)
	case *For:
		return each(yield, n.X, n.Filter) && each(yield, n.Body...) && each(yield, n.Else...)
	case *Set:
		return yield(n.X)
	case *Macro:
		return each(yield, n.Defaults...) && each(yield, n.Body...)
	case *Include:
		return yield(n.X)
	case *Block:
		return each(yield, n.Body...)
	case *Do:
		return yield(n.X)
	}
	return true
}

func each[N Node](yield func(Node) bool, nodes ...N) bool {
	for _, n := range nodes {
		if n := Node(n); n != nil && !yield(n) {
			return false
		}
	}
	return true
}

func eachOfCall(yield func(Node) bool, subject Expr, args []Expr, kwargs []Kwarg) bool {
	if !yield(subject) || !each(yield, args...) {
		return false
	}
	for _, kwarg := range kwargs {
		if !yield(kwarg.Value) {
			return false
		}
	}
	return true
}
