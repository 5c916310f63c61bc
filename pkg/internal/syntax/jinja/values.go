package jinja

import "github.com/invcheck/invcheck/pkg/internal/syntax/value"

// Truth is the outcome of a condition over partly known data.
type Truth uint8

// The truth values, in ascending order.
const (
	False Truth = iota
	Maybe
	True
)

// And is true if both are.
func (t Truth) And(u Truth) Truth { return min(t, u) }

// Or is true if either is.
func (t Truth) Or(u Truth) Truth { return max(t, u) }

// Not swaps True and False.
func (t Truth) Not() Truth { return True - t }

func (t Truth) String() string { return [...]string{"false", "maybe", "true"}[t] }

// TruthOf returns True or False.
func TruthOf(b bool) Truth {
	if b {
		return True
	}
	return False
}

// Unknown is a value that cannot be computed without running Ansible.
// It cannot be compared with ==, nor be a key of a map.
type Unknown struct {
	// Parts, if any, are the known pieces of a string with unknown text between
	// them: {"gen_", "_certs_", ""}. There are at least two.
	Parts []string
	// among is set for an entry of this mapping whose key is not known.
	among *value.Map
}

// Undefined is the result of a lookup that fails. It propagates through every operation.
// The default filter or "is defined" can catch it after an index, a filter or a call, but not after an operator.
type Undefined struct {
	Name string
	// Cause is set by a Scope that is certain of the failure and wants it reported.
	Cause any
	// raised is set once an operator or a condition has failed on it. It is then an exception, which nothing in the
	// same template can catch.
	raised bool
}

// Scope supplies the values of variables.
type Scope interface {
	// Lookup returns a value of package value, an Unknown, an Undefined or a Lazy.
	// Lists and maps may hold these too. The evaluator never changes them.
	Lookup(name string) any
}

// Lazy is a value that is computed only when it is needed in full.
//
// One that is also an Indexer, Container, Sizer or Symbol is assumed to be defined.
// Their methods return ok=false to be forced instead.
type Lazy interface{ Force() any }

// Fallible is a Lazy that can cheaply report that it contains no Undefined with a Cause.
type Fallible interface {
	Lazy
	MayFail() bool
}

// Indexer is a Lazy that implements x[k], x.k, x.get(k), first, last and extract.
type Indexer interface {
	// Index gets a key that is forced unless it is a Symbol; it may be Unknown.
	// at is the Index, Attr, Call or Filter that asks.
	Index(key any, at Node) (v any, ok bool)
}

// Container is a Lazy that implements in, contains and intersect.
type Container interface {
	// Contains gets an item that is forced unless it is a Symbol; it may be Unknown.
	Contains(item any) (t Truth, ok bool)
}

// Sizer is a Lazy that knows its length, an int64 or Unknown, and so its truth.
type Sizer interface {
	Len() (n any, ok bool)
}

// Symbol is a Lazy string that implements == and is passed unforced to Index and Contains.
type Symbol interface {
	Lazy
	Equals(other any) (t Truth, ok bool)
}

// Member is a Symbol that implements "in" for a whole list of strings at once.
type Member interface {
	In(texts []string) Truth
}

// Finder is a Lazy list that implements x.index(item).
type Finder interface {
	// Find gets an item that is forced unless it is a Symbol.
	Find(item any) (v any, ok bool)
}

// tuple is a Python tuple. It is a list to every operation, except where it is printed, compared or given to %.
type tuple []any

func (t tuple) Force() any { return []any(t) }

func isTuple(v any) bool {
	_, ok := v.(tuple)
	return ok
}
