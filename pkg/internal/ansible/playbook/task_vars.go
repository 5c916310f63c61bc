package playbook

// TaskVarsRead follows a variable through all that it may read. It returns the names on the way that the vars or the
// loop of some task, block or role entry set.
func (x *Index) TaskVarsRead(variable string) (names []string) {
	seen := map[string]bool{}
	for queue := []string{variable}; len(queue) > 0; queue = queue[1:] {
		name, isOfTask := queue[0], false
		if seen[name] {
			continue
		}
		seen[name] = true
		for _, v := range x.defined[name] {
			isOfTask = isOfTask || v.ofTask
			for i := 0; i < len(v.Data.texts()) && !v.renderedOnce; i++ {
				queue = append(queue, v.Data.Texts[i].Reads...)
			}
		}
		if isOfTask {
			names = append(names, name)
		}
	}
	return names
}
