package playbook

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
)

// spreadUpToTasks fills upToTasks. Hundreds of tasks may each set a variable such as service to their own value, but a
// step needs only the values of the tasks around it. So the needs of each such variable get a placeholder, which is a
// negative ID.
func (x *Index) spreadUpToTasks(withUses []definition, readers map[string][]definition) {
	placeholders := map[string]Needs{}
	x.upToTasks = needTable{Index: x, needOf: lookupNeed}
	x.upToTasks.spread(withUses, readers, func(d definition, needs Needs) Needs {
		switch {
		case d.renderedOnce || needs.Empty():
			return Needs{}
		case !d.ofTask:
			return needs
		case placeholders[d.name].Empty():
			x.taskVars = append(x.taskVars, d.name)
			placeholders[d.name] = bitset.Of(NeedID(-len(x.taskVars)))
		}
		return placeholders[d.name]
	})
}

// StepNeeds returns the possible needs of a step's own task.
func (x *Index) StepNeeds(step *Step) Needs {
	task := step.Task
	needs := x.taskNeeds.Get(task, func() Needs {
		texts := slices.Concat(task.When, task.Texts, slices.Concat(task.Checks...))
		if task.Loop != nil {
			texts = append(texts, task.Loop.Items.texts()...)
		}
		return x.upToTasks.of(texts)
	})
	for _, file := range step.Templates {
		if file.Template != nil {
			needs = needs.Or(x.templateNeeds.Get(file, func() Needs { return x.upToTasks.of([]*Text{file.Template}) }))
		}
	}
	return x.throughTaskVars(step, needs)
}

// throughTaskVars replaces each placeholder among needs with what the variable needs at a step.
func (x *Index) throughTaskVars(step *Step, needs Needs) Needs {
	var replaced Needs
	for id := needs.Min(); id < 0; id = needs.Min() {
		replaced.Add(id)
		for outer := step; outer != nil; outer = outer.Parent {
			if v := outer.Task.Vars[x.taskVars[-id-1]]; v != nil {
				needs = needs.Or(x.upToTasks.of(v.Data.texts()))
			}
		}
		needs = needs.Without(replaced)
	}
	return needs
}
