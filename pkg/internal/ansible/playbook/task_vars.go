package playbook

import "github.com/invcheck/invcheck/pkg/internal/base/closure"

// TaskVarsRead follows some texts through all the variables that they may read. It returns the names on the way that
// the vars or the loop of some task, block or role entry set.
func (x *Index) TaskVarsRead(texts []*Text) closure.Set[string] {
	var start closure.Node[string, string]
	for _, text := range texts {
		start.Next = append(start.Next, text.Reads...)
	}
	return x.taskVarsRead.Of(start)
}

func (x *Index) expandTaskVars(variable string) (node closure.Node[string, string]) {
	for _, v := range x.defined[variable] {
		if v.ofTask {
			node.Items = []string{variable}
		}
		for i := 0; i < len(v.Data.texts()) && !v.renderedOnce; i++ {
			node.Next = append(node.Next, v.Data.Texts[i].Reads...)
		}
	}
	return node
}
