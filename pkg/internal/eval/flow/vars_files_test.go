package flow_test

import (
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/release"
)

func TestTemplatedVarsFiles(t *testing.T) {
	const files = `-- hosts.ini --
[web]
w1 stage=prod
w2 stage=test
-- group_vars/all.yml --
db: inventory
-- prod.yml --
db: prod
-- test.yml --
db: test
-- fallback.yml --
db: fallback
-- pick.yml --
env: test
-- site.yml --
- hosts: web
  `
	for _, c := range []struct {
		play, args, host string
		// want is nil if the value is not known.
		want any
	}{
		{`vars_files: ["{{ env }}.yml"]`, "env=prod", "w2", "prod"},
		{`vars_files: ["{{ env }}.yml"]`, "", "w1", nil},
		{`vars_files: ["{{ ansible_os_family }}.yml"]`, "", "w1", nil},
		{`vars_files: ["{{ stage }}.yml"]`, "", "w1", "prod"},
		{`vars_files: ["{{ stage }}.yml"]`, "", "w2", "test"},
		{`vars_files: ["{{ stage | default('fallback') }}.yml"]`, "", "w2", "test"},
		{`vars_files: [pick.yml, "{{ env }}.yml"]`, "", "w1", "test"},
		{`vars_files: ["{{ env }}.yml", pick.yml]`, "", "w1", nil},
		{`vars_files: [["{{ env }}.yml", fallback.yml]]`, "env=absent", "w1", "fallback"},
	} {
		header := ""
		if c.args != "" {
			header = "args: -e " + c.args
		}
		run := followAs(t, release.Newest, header, files+c.play).run
		host, _ := run.HostID(c.host)
		got, _, isKnown := run.Plays[0].Variables(host).Rendered("db")
		if isKnown != (c.want != nil) || isKnown && got != c.want {
			t.Errorf("%s with %q gives %s the value %v, want %v", c.play, c.args, c.host, got, c.want)
		}
	}
}
