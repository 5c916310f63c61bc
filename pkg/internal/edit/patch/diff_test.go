//go:build unix

package patch

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

func TestDiff(t *testing.T) {
	p := newProject(t)
	plan := p.plan(
		p.replace("site.yml", "old", "new"), p.replace("group_vars/old/main.yml", "old", "new"),
		p.move("group_vars/old", "group_vars/new"),
	)
	wantSame(t, `diff --git a/group_vars/old/main.yml b/group_vars/new/main.yml
rename from group_vars/old/main.yml
rename to group_vars/new/main.yml
--- a/group_vars/old/main.yml
+++ b/group_vars/new/main.yml
@@ -1 +1 @@
-name: old
+name: new
diff --git a/group_vars/old/more.yml b/group_vars/new/more.yml
rename from group_vars/old/more.yml
rename to group_vars/new/more.yml
diff --git a/site.yml b/site.yml
--- a/site.yml
+++ b/site.yml
@@ -1 +1 @@
-- hosts: old
+- hosts: new
`, plan.Diff(p.root))
}

func TestGitAndPatchTakeTheDiff(t *testing.T) {
	for tool, args := range map[string][]string{"git": {"apply"}, "patch": {"-p1", "--batch"}} {
		t.Run(tool, func(t *testing.T) {
			version, err := exec.Command(tool, "--version").Output()
			if err != nil || tool == "patch" && !strings.Contains(string(version), "GNU") {
				t.Skip("needs git, or GNU patch, which knows renames")
			}
			p := newProject(t)
			p.write("hosts", "[old]\r\nweb1\r\n[old:vars]", 0o644) // git keeps no other mode
			p.write("my hosts/a b", source.BOM+"old\n", 0o644)
			p.write("my hosts/é\t\"\\", "unchanged", 0o755)
			p.write("emptied", "old", 0o644)
			p.write("long", strings.Repeat("same\r\n", 20)+"old", 0o644)
			testtree.Link(t, p.root, "my hosts/link", "a b")
			first := p.busyPlan()
			q, plan := p.after(first), first.Next()
			must(t, plan.Add(join(
				q.replace("my hosts/a b", source.BOM, ""), q.move("my hosts", "our hosts"),
				q.replace("emptied", "old", ""),
				q.edit("long", 0, 0, "first\r\n"), q.replace("long", "old", "new\r\n"),
				q.edit("group_vars/taken.yml", 0, 0, "filled"),
				q.move("site.yml", "group_vars/site.yml"),
			)))
			want := p.seenIn(plan.FS())

			cmd := exec.Command(tool, args...)
			cmd.Dir, cmd.Stdin = p.root, strings.NewReader(plan.Diff(p.root))
			cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CEILING_DIRECTORIES=" + filepath.Dir(p.root)}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			got := p.onDisk()
			for _, tree := range []map[string]string{want, got} {
				// A patch knows no folders.
				maps.DeleteFunc(tree, func(_, what string) bool { return what == "folder" })
			}
			wantSame(t, want, got)
		})
	}
}
