package rules

// unusedSuppression has no check of its own: package check reports it as it applies the comments.
var unusedSuppression = &Rule{
	Name: "unused-suppression",
	Doc: Doc{
		Summary: "An `invcheck: ignore` comment suppresses nothing, or is not a comment to Ansible.",
		Why: "A suppression whose finding is gone will hide the next mistake on that line, and one with a misspelt " +
			"rule name never worked. In some places a comment becomes data: after a value in an INI `:vars` section, " +
			"inside a YAML string, or with `#` in a template. Each of these is a warning.",
		Wrong: `-- inventory/hosts.ini --
[web]
# invcheck: ignore[unused-suppression] left over from an old finding
web1
-- site.yml --
- hosts: web
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
-- site.yml --
- hosts: web
`,
		Limits: "When you check only part of the project, comments outside that part are not reported, because " +
			"another inventory may need them. A comment cannot suppress this rule, but the settings can turn it off.",
	},
}
