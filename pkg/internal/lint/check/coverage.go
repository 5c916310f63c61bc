package check

import (
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// measureCoverage counts the plays and what was checked of them. A play that several runs share counts once.
func (o *Outcome) measureCoverage() {
	type place struct {
		path  string
		start int
	}
	checked, missingImports := map[place]bool{}, map[source.Span]bool{}
	for _, p := range o.Names {
		for _, run := range p.Runs {
			for _, play := range run.Plays {
				if span := play.Play.Span; !o.workspace.Settings.Excluded(span.Path()) {
					at := place{o.workspace.Tree.Real(span.Path()), span.Start}
					checked[at] = checked[at] || p.Checks(play)
				}
			}
		}
		for _, program := range p.Programs {
			broken := lists.Map(program.Broken, func(b playbook.BrokenImport) source.Span { return b.Target.Span() })
			for _, span := range append(broken, program.UnreadImports...) {
				if !o.workspace.Settings.Excluded(span.Path()) {
					missingImports[span] = true
				}
			}
		}
	}
	o.Coverage = diag.Coverage{Plays: len(checked), UnreadImports: len(missingImports)}
	for _, isChecked := range checked {
		if isChecked {
			o.Coverage.PlaysChecked++
		}
	}
}
