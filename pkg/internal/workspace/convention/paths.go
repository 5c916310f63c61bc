package convention

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// The folders in which a project keeps its roles and its playbooks.
const (
	RolesFolder     = "roles"
	PlaybooksFolder = "playbooks"
)

var (
	inventoryFolders   = strings.Fields("inventory inventories hosts")
	environmentFolders = strings.Fields("environments environment envs env clusters stages")
	installedFolders   = strings.Fields("node_modules site-packages __pycache__ ansible_collections venv")
	vendorFolders      = strings.Fields("vendor vendored galaxy galaxy_roles external third_party thirdparty community ansible_collections")
	mainPlaybooks      = strings.Fields("site main playbook")
	taskFolders        = strings.Fields("tasks handlers")
	varsFolders        = strings.Fields("defaults vars group_vars host_vars")
	roleParts          = strings.Fields("tasks handlers defaults vars meta files templates library module_utils filter_plugins lookup_plugins")

	sampleWords    = strings.Fields("sample samples example examples dist template")
	testFolders    = strings.Fields("test tests testdata test_data test-data fixtures spec molecule")
	docFolders     = strings.Fields("doc docs documentation demo demos")
	retiredFolders = strings.Fields("archive archived attic deprecated legacy obsolete old retired unused")

	backupEndings    = strings.Fields("~ .bak .orig .old .retry .swp .rej")
	recordExtensions = strings.Fields(".log .retry .pub .gitignore .gitattributes .gitmodules .dockerignore")
	proseExtensions  = strings.Fields(".md .markdown .rst .adoc .txt")
	jinjaExtensions  = strings.Fields(".j2 .jinja .jinja2")
	dataExtensions   = strings.Fields(".yml .yaml .json")
	iniExtensions    = strings.Fields(".ini .cfg .toml")
	// sourceExtensions are those under which people write inventories.
	sourceExtensions = []string{"", ".ini", ".yml", ".yaml", ".json", ".toml"}
	// foreignMarks start a line of a script, a Kubernetes manifest, /etc/hosts, or a list of plays or tasks.
	foreignMarks = []string{"#!", "apiVersion:", "127.0.0.1 ", "127.0.0.1\t", "- name:"}
	// foreignVarsExtensions are those under which people write variables that Ansible does not read.
	foreignVarsExtensions = strings.Fields(".ini .toml .cfg .conf .txt .vars .YML .YAML")

	varsFolderName = memo.Regexp(`(?i)^(group|host)s?[-_. ]?vars?$`)
	roleTemplate   = memo.Regexp(`/roles/[^/]+/templates/`)
	bareInventory  = memo.Regexp(`^(hosts|inventory)[\w-]*(\.ini)?(\.example|\.sample|\.dist)?$`)
	sampleVars     = memo.Regexp(`^([\w.-]+?)(\.ya?ml)?\.(sample|example|dist|template)(\.ya?ml)?$`)
	placeholder    = memo.Regexp(`(^|[=\s"'])<[a-zA-Z][^<>=]*>|\{[{%]|\$\{|<%|\[\[.*\]\]`)
	historyName    = memo.Regexp(`(?i)^(change|history|news|release.?notes)`)
	sideFile       = memo.Regexp(`(?i)^[._]|~$|^readme|(^|[._-])(sample|example|dist|template|sops)(\.ya?ml|\.json)?$|` +
		`\.(md|rst|license|bak|orig|old|disabled|retry|j2|tpl|pem|crt|key|pub|gpg|asc|enc|sh|py)$|\.(bak|backup)[._-]?[\d._-]*$`)
)

// IsInventoryFolder tells whether a folder is named as the place for inventories.
func IsInventoryFolder(name string) bool { return slices.Contains(inventoryFolders, name) }

// HoldsEnvironments tells whether a folder is named as one whose subfolders are each an environment, even one called test.
func HoldsEnvironments(name string) bool {
	return IsInventoryFolder(name) || slices.Contains(environmentFolders, name)
}

// HasSourceExtension tells whether a file has an extension that inventories have, or none.
func HasSourceExtension(name string) bool {
	return slices.Contains(sourceExtensions, filepath.Ext(name))
}

// HasForeignMark tells whether a line of text shows it to be another kind of file than an inventory.
func HasForeignMark(text string) bool {
	return slices.ContainsFunc(foreignMarks, func(mark string) bool { return strings.HasPrefix(text, mark) || strings.Contains(text, "\n"+mark) })
}

// IsMainPlaybook tells whether a playbook is named as the one that sets up everything.
func IsMainPlaybook(name string) bool {
	return slices.Contains(mainPlaybooks, strings.TrimSuffix(name, filepath.Ext(name)))
}

// IsInstalledFolder tells whether a folder is named as one that a package manager fills.
func IsInstalledFolder(name string) bool { return slices.Contains(installedFolders, name) }

// IsVendorFolder tells whether a folder is named as one for other people's roles.
func IsVendorFolder(name string) bool {
	return slices.Contains(vendorFolders, strings.TrimPrefix(strings.TrimPrefix(name, "."), "roles."))
}

// IsRolePart tells whether a folder of a role holds its code.
func IsRolePart(name string) bool { return slices.Contains(roleParts, name) }

// IsTaskFolder tells whether a folder is named as one whose files are lists of tasks.
func IsTaskFolder(name string) bool { return slices.Contains(taskFolders, name) }

// IsCodeFolder tells whether a folder is named as one whose files are tasks or variables.
func IsCodeFolder(name string) bool { return IsTaskFolder(name) || slices.Contains(varsFolders, name) }

// IsTestFolder tells whether a folder is named as one for tests and their data.
func IsTestFolder(name string) bool { return slices.Contains(testFolders, name) }

// IsJinjaTemplate tells whether a file's extension or its place shows that Ansible renders it.
func IsJinjaTemplate(path string) bool {
	return slices.Contains(jinjaExtensions, filepath.Ext(path)) || filepath.Base(filepath.Dir(path)) == "templates" || roleTemplate().MatchString(path)
}

// HasYAMLExtension tells whether a file is named as YAML, or as JSON, which Ansible reads as YAML.
func HasYAMLExtension(path string) bool { return slices.Contains(dataExtensions, filepath.Ext(path)) }

// IsININame tells whether a file is named as INI or TOML, by its extension or as inventories and their samples are without one.
func IsININame(path string) bool {
	return slices.Contains(iniExtensions, filepath.Ext(path)) || bareInventory().MatchString(filepath.Base(path))
}

// IsSampleName tells whether a file or folder is named as something to copy, as inventory.example and sample_inventories are.
func IsSampleName(name string) bool { return len(words(name)) > len(plainWords(name)) }

// IsSampleOf tells whether a relative path is another with only a word such as "example" added.
func IsSampleOf(sample, path string) bool {
	return sample != path && slices.Equal(plainWords(sample), words(path))
}

func words(path string) []string {
	return strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return strings.ContainsRune(".-_/", r) })
}

func plainWords(path string) []string {
	return slices.DeleteFunc(words(path), func(word string) bool { return slices.Contains(sampleWords, word) })
}

// Role is what a file is, if it is not in use. It completes the words "it is".
type Role string

const (
	Example  Role = "an example"
	TestData Role = "test data"
	Retired  Role = "retired"
	Template Role = "a template"
	Skeleton Role = "a skeleton with no host"
	Overlay  Role = "a layer of variables with no host"
	Helper   Role = "a helper with only localhost"
	Stray    Role = "far from any playbook, role or ansible.cfg"
)

// ShowsNames tells whether an inventory in that role has the groups that a real one would have.
func (r Role) ShowsNames() bool { return r != Overlay && r != Helper && r != Stray && r != Template }

// FolderRole says what the name of a folder shows its content to be, if that is not in use, and otherwise returns "".
// parent is the name of the folder above.
func FolderRole(name, parent string) Role {
	switch name = strings.ToLower(name); {
	case IsSampleName(name) || slices.Contains(docFolders, name):
		return Example
	case slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(retiredFolders, word) }) &&
		!HoldsEnvironments(parent):
		return Retired
	case IsTestFolder(name) && !HoldsEnvironments(parent):
		return TestData
	}
	return ""
}

// IsBackup tells whether a file is named as an editor's or a tool's copy of another.
func IsBackup(name string) bool {
	return slices.ContainsFunc(backupEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// IsProse reports whether a file is named as documentation.
func IsProse(name string) bool {
	return slices.Contains(proseExtensions, filepath.Ext(name)) || strings.HasPrefix(strings.ToLower(name), "readme")
}

// IsRecord reports whether a relative path is a changelog, a log or a list of paths, whose words define nothing.
func IsRecord(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), historyName().MatchString) ||
		slices.Contains(recordExtensions, filepath.Ext(path))
}

// IsPayloadFolder reports whether a folder is named as one whose files are copied to hosts.
func IsPayloadFolder(name string) bool { return name == "files" || name == "templates" }

// MeantVarsFolder returns group_vars or host_vars for any usual spelling of them, and otherwise "".
func MeantVarsFolder(name string) string {
	if match := varsFolderName().FindStringSubmatch(name); match != nil {
		return strings.ToLower(match[1]) + "_vars"
	}
	return ""
}

// IsSideFile tells whether an entry of group_vars or host_vars is named as something that is not meant to be loaded as it is.
func IsSideFile(name string) bool { return sideFile().MatchString(name) }

// SampleVarsName returns the name that an entry of group_vars is for once it is copied, as web for web.yml.sample, or else "".
func SampleVarsName(entry string) string {
	if match := sampleVars().FindStringSubmatch(entry); match != nil {
		return match[1]
	}
	return ""
}

// HasPlaceholder tells whether a line of an inventory has a part that its reader or a tool is to fill in.
func HasPlaceholder(line string) bool { return placeholder().MatchString(line) }

// IsForeignVarsExtension tells an extension from the last label of a host's name.
func IsForeignVarsExtension(extension string) bool {
	return slices.Contains(foreignVarsExtensions, extension)
}
