package check

import (
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

const propertySeeds = 120

// severitiesByName returns the highest severity of the warnings and errors about each name.
func severitiesByName(t *testing.T, p testtree.Project) map[string]diag.Severity {
	mostSevere := map[string]diag.Severity{}
	for _, f := range lint(t, testtree.Write(t, p.Archive())).AtLeast(diag.Warning) {
		mostSevere[f.Name] = max(mostSevere[f.Name], f.Severity)
	}
	return mostSevere
}

// eachProject calls test with random projects and the severities of their findings. It fails if too few projects have a
// finding.
func eachProject(
	t *testing.T, test func(r *rand.Rand, p testtree.Project, layout string, before map[string]diag.Severity),
) {
	faulty := 0
	for seed := range uint64(propertySeeds) {
		r := rand.New(rand.NewPCG(seed, 11))
		layout := testtree.Layouts[seed%uint64(len(testtree.Layouts))]
		p := testtree.RandomProject(r).InLayout(layout)
		// In half of the projects, an inventory has a mistake of its own.
		if env := fmt.Sprintf(layout, r.IntN(3)); p[env] != "" && r.IntN(2) == 0 {
			group := testtree.RandomGroups[r.IntN(len(testtree.RandomGroups))]
			p[env] = strings.ReplaceAll(p[env], group, strings.ReplaceAll(group, "_", "-"))
		}
		before := severitiesByName(t, p)
		faulty += min(len(before), 1)
		if test(r, p, layout, before); t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, p.Archive())
		}
	}
	if faulty < propertySeeds/3 {
		t.Errorf("only %d projects have a finding", faulty)
	}
}

func TestAMistakeHidesNoOtherFinding(t *testing.T) {
	eachProject(t, func(r *rand.Rand, p testtree.Project, layout string, before map[string]diag.Severity) {
		var planted []string
		for i := range []int{1, 7, 40}[r.IntN(3)] {
			name := "stale" + strings.Repeat("ab", i+1)
			switch planted = append(planted, name); r.IntN(3) {
			case 0:
				p["p0.yml"] += "- hosts: " + name + "\n"
			case 1:
				p[name+".yml"] = testtree.RandomPlay(r, "all", name)
			default:
				p[path.Join(path.Dir(fmt.Sprintf(layout, 0)), "group_vars", name+".yml")] = "port: 80\n"
			}
		}
		after := severitiesByName(t, p)
		for name, severity := range before {
			if after[name] < severity {
				t.Errorf("the %s about %s is gone", severity, name)
			}
		}
		for _, name := range planted {
			if after[name] == 0 {
				t.Errorf("%s is not reported", name)
			}
		}
	})
}

func TestUnrelatedInventoryChangesNoFinding(t *testing.T) {
	eachProject(t, func(r *rand.Rand, p testtree.Project, layout string, before map[string]diag.Severity) {
		for i := range []int{1, 8}[r.IntN(2)] {
			group := "stranger" + strings.Repeat("xy", i+1)
			file := fmt.Sprintf([]string{layout, layout, "data/far%d/hosts.ini"}[r.IntN(3)], 10+i)
			p[file] = fmt.Sprintf("[%s]\nfar%d\n", group, i)
			if r.IntN(2) == 0 {
				p[group+".yml"] = testtree.RandomPlay(r, group, group)
			}
		}
		after := severitiesByName(t, p)
		if diff := cmp.Diff(before, after); diff != "" {
			t.Errorf("(-before +after):\n%s", diff)
		}
	})
}

func TestAMistakeInAnInventoryHidesNoOtherFinding(t *testing.T) {
	eachProject(t, func(r *rand.Rand, p testtree.Project, layout string, before map[string]diag.Severity) {
		p[fmt.Sprintf(layout, 0)] += []string{
			"[front_stale]\nold1\n", // It shares a word with a real group.
			"[walnut_store]\nold1\n[quince_relay]\nold2\n",
			"[spares:children]\nundeclared\n",
			"[spares:chidren]\nold1\n",
		}[r.IntN(4)]
		after := severitiesByName(t, p)
		for name, severity := range before {
			if after[name] < severity {
				t.Errorf("the %s about %s is gone", severity, name)
			}
		}
	})
}
