package jinja

// Fault is an operation that fails because of its operands' values.
type Fault struct {
	Kind FaultKind
	// At is the index, attribute, filter or test that fails.
	At Node
	// Subject and Key are the operands of a MissingKey. The items of Subject are not forced.
	Subject, Key any
}

// FaultKind says why an operation fails.
type FaultKind uint8

const (
	// MissingKey is a key, an attribute or an index that its subject does not have.
	MissingKey FaultKind = iota
	// BadVersion is a version that cannot be compared with another.
	BadVersion
)

// withCause adds a Cause to v if v is the Undefined for a key that subject lacks and Explain is set.
func (e *Evaluator) withCause(v, subject, key any, at Node) any {
	u, isUndefined := v.(Undefined)
	if isUndefined && e.Explain != nil {
		u.Cause = e.Explain(Fault{Kind: MissingKey, At: at, Subject: subject, Key: key})
		return u
	}
	return v
}

// refuse fails the call. Its result is Unknown unless Explain is set.
func (c *call) refuse(kind FaultKind) {
	if c.Explain == nil || c.unknown {
		c.unknown = true
		return
	}
	c.keep(&c.failure, Undefined{Name: c.name, Cause: c.Explain(Fault{Kind: kind, At: c.at}), raised: true})
}
