package rules

// unusedSuppression has no check of its own: package check reports it as it applies the comments.
var unusedSuppression = &Rule{
	Name: "unused-suppression",
	Doc: Doc{
		Summary: "An `invcheck: ignore` comment suppresses nothing, or is not a comment to Ansible.",
		Why: "A suppression that has outlived its finding will hide the next mistake on that line, and one that misspells " +
			"its rule never worked. Some places take no comment at all: after a value in an INI `:vars` section, inside a " +
			"YAML string, or with `#` in a template, the text becomes data. Each of these is likely a mistake.",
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
		Limits: "When only a part of the project is checked, comments outside that part are not judged, since another " +
			"inventory may need them. A comment cannot suppress this rule; the settings can turn it off.",
	},
}
