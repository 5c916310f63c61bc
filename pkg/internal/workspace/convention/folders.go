package convention

import (
	"slices"
	"strings"
)

var (
	inventoryFolders   = strings.Fields("inventory inventories hosts")
	environmentFolders = strings.Fields("environments environment envs env clusters stages")
	installedFolders   = strings.Fields("node_modules site-packages __pycache__ ansible_collections venv")
	vendorFolders      = strings.Fields(`vendor vendored galaxy galaxy_roles external third_party thirdparty community
		ansible_collections`)
	taskFolders = strings.Fields("tasks handlers")
	varsFolders = strings.Fields("defaults vars group_vars host_vars")
	roleParts   = strings.Fields(`tasks handlers defaults vars meta files templates library module_utils
		filter_plugins lookup_plugins`)
	testFolders = strings.Fields("test tests testdata test_data test-data fixtures spec molecule")
)

// The folders in which a project keeps its roles and its playbooks.
const (
	RolesFolder     = "roles"
	PlaybooksFolder = "playbooks"
)

// IsInventoryFolder reports whether name is a usual name for a folder of inventories.
func IsInventoryFolder(name string) bool { return slices.Contains(inventoryFolders, name) }

// HoldsEnvironments reports whether name is a usual name for a folder of environments. Each of its subfolders is then
// an environment, even one called test.
func HoldsEnvironments(name string) bool {
	return IsInventoryFolder(name) || slices.Contains(environmentFolders, name)
}

// IsInstalledFolder reports whether name is that of a folder which a package manager fills.
func IsInstalledFolder(name string) bool { return slices.Contains(installedFolders, name) }

// IsVendorFolder reports whether name is a usual name for a folder of third-party roles.
func IsVendorFolder(name string) bool {
	return slices.Contains(vendorFolders, strings.TrimPrefix(strings.TrimPrefix(name, "."), "roles."))
}

// IsRolePart reports whether a folder of a role holds its code.
func IsRolePart(name string) bool { return slices.Contains(roleParts, name) }

// IsTaskFolder reports whether name is that of a folder of task files.
func IsTaskFolder(name string) bool { return slices.Contains(taskFolders, name) }

// IsCodeFolder reports whether name is that of a folder of task files or variables files.
func IsCodeFolder(name string) bool { return IsTaskFolder(name) || slices.Contains(varsFolders, name) }

// IsTestFolder reports whether name is a usual name for a folder of tests or test data.
func IsTestFolder(name string) bool { return slices.Contains(testFolders, name) }

// IsPayloadFolder reports whether name is that of a folder whose files are copied to hosts.
func IsPayloadFolder(name string) bool { return name == "files" || name == "templates" }
