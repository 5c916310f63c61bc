package refactor

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

func TestADryRunSkipsOnlyTheCleanRunsThatItCannotChange(t *testing.T) {
	const project = "-- group_vars/all.yml --\nport: 1\nsize: 1\n" +
		"-- clean.yml --\n- {hosts: all, tasks: [assert: {that: port == 1}]}\n" +
		"-- failing.yml --\n- {hosts: all, tasks: [assert: {that: size == 2}]}\n" +
		"-- other.yml --\n- {hosts: web_nodes}\n"
	const task = ", tasks: [assert: {that: port == 2}]}\n"
	for files, wantSkipped := range map[string][]string{
		"-- hosts --\n[web_nodes]\nw1\n-- site.yml --\n- {hosts: web-nodes" + task: {"clean.yml", "other.yml"},
		"-- hosts --\n[web-nodes]\nw1\n-- site.yml --\n- {hosts: web_nodes" + task: nil,
	} {
		w, outcome := checked(t, testtree.Write(t, project+files))
		f := &fixer{FixOptions: FixOptions{Unsafe: true, Lowest: diag.Warning}, ctx: t.Context(), first: w}
		rounds, err := f.run(outcome)
		if err != nil || rounds[0].best == nil {
			t.Fatal("nothing is fixed: ", err)
		}
		after := rounds[0].best.State
		var skipped, failing []string
		for _, run := range after.Runs {
			if after.staysClean(f.unchanged)(run) {
				skipped = append(skipped, filepath.Base(run.Program.Path))
			}
		}
		for _, finding := range after.Findings {
			if finding.Rule == "failed-assertion" {
				failing = append(failing, finding.Name)
			}
		}
		if !slices.Equal(skipped, wantSkipped) || !slices.Equal(failing, []string{"port", "size"}) {
			t.Errorf("%s: skipped %v, want %v; the values that fail are %v", files, skipped, wantSkipped, failing)
		}
	}
}
