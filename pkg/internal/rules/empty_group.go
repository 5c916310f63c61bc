package rules

import "fmt"

var emptyGroup = &Rule{
	Name: "empty-group",
	Doc: Doc{
		Summary: "Hosts reach a lookup such as `groups['db'][0]`, and the group has too few hosts.",
		Why: "The task fails on an undefined variable. Declaring the group does not help, and neither does `'db' in groups`. " +
			"It is an error if the lookup surely fails in a run that you named, a note behind a feature that is switched off, " +
			"and otherwise a warning.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
[db]
-- site.yml --
- hosts: web
  tasks:
    - debug: msg="{{ groups['db'][0] }}"
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
[db]
-- site.yml --
- hosts: web
  tasks:
    - debug: msg="{{ groups['db'][0] }}"
      when: groups['db'] | length > 0
`,
		Limits: "An inventory with no hosts at all is a sample, and its groups do not count as empty. " +
			"A missing group counts as empty behind an empty fallback, as in `groups.get('db', [])[0]`.",
	},
	run: func(p *pass) {
		for _, c := range p.clusters {
			for _, g := range c.gaps {
				if len(g.shortfalls) == 0 {
					continue
				}
				f := lookupFinding(c, g.shortfalls)
				f.Message = fmt.Sprintf("group %q has no host, and this lookup takes one", g.name)
				if needed := g.shortfalls[0].MinHosts; needed > 1 {
					f.Message = fmt.Sprintf("group %q has fewer than the %d hosts that this lookup needs", g.name, needed)
				}
				p.reportName(f)
			}
		}
	},
}
