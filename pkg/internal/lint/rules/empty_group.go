package rules

import "fmt"

var emptyGroup = &Rule{
	Name: "empty-group",
	Doc: Doc{
		Summary: "Hosts reach a lookup such as `groups['db'][0]`, and the group has too few hosts.",
		Why: "The task fails on an undefined variable. Declaring the group does not help, and neither does `'db' in " +
			"groups`. It is a warning, or an error if you name the run and hosts are sure to reach the lookup. It is " +
			"a note if the lookup belongs to a feature that is switched off.",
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
		Limits: "An inventory with no hosts at all is a sample, and its groups do not count as empty. A missing " +
			"group counts as empty if the lookup has an empty default, as in `groups.get('db', [])[0]`.",
	},
	run: func(p *pass) {
		for _, run := range p.Runs {
			for _, failure := range run.Failures {
				f, ok := p.failure(run, failure)
				if !ok || failure.MinHosts == 0 {
					continue
				}
				f.Message = fmt.Sprintf("group %q has no hosts, but this lookup needs one", f.Name)
				if failure.Stop != nil {
					f.Message = fmt.Sprintf("group %q has too few hosts", f.Name)
				} else if failure.MinHosts > 1 {
					f.Message = fmt.Sprintf("group %q has fewer than the %d hosts that this lookup needs",
						f.Name, failure.MinHosts)
				}
				p.reportMissing(f.Name, weightSwitchedOff, f)
			}
		}
	},
}
