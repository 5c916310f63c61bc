package playbook

import "github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"

// WrittenKeys returns the task's keys and values as they are written. A role's entry has none.
func (t *Task) WrittenKeys() []yamlsrc.Pair {
	if t.node == nil {
		return nil
	}
	return t.node.Pairs
}
