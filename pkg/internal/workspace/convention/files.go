package convention

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

var (
	mainPlaybooks    = strings.Fields("site main playbook")
	backupEndings    = strings.Fields("~ .bak .orig .old .retry .swp .rej")
	recordExtensions = strings.Fields(".log .retry .pub .gitignore .gitattributes .gitmodules .dockerignore")
	proseExtensions  = strings.Fields(".md .markdown .rst .adoc .txt")
	jinjaExtensions  = strings.Fields(".j2 .jinja .jinja2")
	dataExtensions   = strings.Fields(".yml .yaml .json")
	iniExtensions    = strings.Fields(".ini .cfg .toml")
	// sourceExtensions are the usual extensions of inventories.
	sourceExtensions = []string{"", ".ini", ".yml", ".yaml", ".json", ".toml"}
	// foreignMarks start a line of a script, a Kubernetes manifest, /etc/hosts, or a list of plays or tasks.
	foreignMarks  = []string{"#!", "apiVersion:", "127.0.0.1 ", "127.0.0.1\t", "- name:"}
	roleTemplate  = memo.Regexp(`/roles/[^/]+/templates/`)
	bareInventory = memo.Regexp(`^(hosts|inventory)[\w-]*(\.ini)?(\.example|\.sample|\.dist)?$`)
	placeholder   = memo.Regexp(`(^|[=\s"'])<[a-zA-Z][^<>=]*>|\{[{%]|\$\{|<%|\[\[.*\]\]`)
	historyName   = memo.Regexp(`(?i)^(change|history|news|release.?notes|(un)?licen[cs]e(s|[-.].*)?$|copying)`)
)

// HasSourceExtension reports whether a file has an extension that inventories have, or none.
func HasSourceExtension(name string) bool {
	return slices.Contains(sourceExtensions, filepath.Ext(name))
}

// HasForeignMark reports whether a line of text shows that the file is not an inventory.
func HasForeignMark(text string) bool {
	return slices.ContainsFunc(foreignMarks, func(mark string) bool {
		return strings.HasPrefix(text, mark) || strings.Contains(text, "\n"+mark)
	})
}

// IsMainPlaybook reports whether name is a usual name for the playbook that sets up everything.
func IsMainPlaybook(name string) bool {
	return slices.Contains(mainPlaybooks, strings.TrimSuffix(name, filepath.Ext(name)))
}

// IsJinjaTemplate reports whether a file's extension or its place shows that Ansible renders it.
func IsJinjaTemplate(path string) bool {
	return slices.Contains(jinjaExtensions, filepath.Ext(path)) || filepath.Base(filepath.Dir(path)) == "templates" ||
		roleTemplate().MatchString(path)
}

// HasYAMLExtension reports whether a file is named as YAML, or as JSON, which Ansible reads as YAML.
func HasYAMLExtension(path string) bool { return slices.Contains(dataExtensions, filepath.Ext(path)) }

// IsININame reports whether a file is named like an INI or TOML file, or like an inventory with no extension or its
// sample.
func IsININame(path string) bool {
	return slices.Contains(iniExtensions, filepath.Ext(path)) || bareInventory().MatchString(filepath.Base(path))
}

// IsBackup reports whether a file is named as an editor's or a tool's copy of another.
func IsBackup(name string) bool {
	return slices.ContainsFunc(backupEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// IsProse reports whether a file is named as documentation.
func IsProse(name string) bool {
	return slices.Contains(proseExtensions, filepath.Ext(name)) || strings.HasPrefix(strings.ToLower(name), "readme")
}

// HoldsReleaseNotes reports whether a folder is where reno or antsibull-changelog keeps a YAML file for each change.
func HoldsReleaseNotes(dir string) bool {
	dir = filepath.ToSlash(dir)
	return strings.HasSuffix(dir, "/releasenotes/notes") || strings.HasSuffix(dir, "/changelogs/fragments")
}

// IsRecord reports whether a file or a folder is a changelog, a licence, a log or a list of paths, whose words
// define nothing.
func IsRecord(name string) bool {
	return historyName().MatchString(name) || slices.Contains(recordExtensions, filepath.Ext(name))
}

// HasPlaceholder reports whether a line of an inventory has a part that a user or a tool must fill in.
func HasPlaceholder(line string) bool { return placeholder().MatchString(line) }
