// Package convention holds invcheck's assumptions about how people lay out and name things: every threshold and every
// list of names that affects a result. None of them suppresses a finding that has been reported.
package convention

// Suits reports whether a playbook may be run on an inventory. has is how many of the playbook's names the inventory
// has, and best is the most that any inventory has. Half is enough: a cluster without its optional groups qualifies,
// and one that only shares a common name such as db does not.
func Suits(has, best int) bool { return has > 0 && 2*has >= best }

// SuitsAcrossProjects is Suits for an inventory and a playbook in different projects. One name in common may be chance.
func SuitsAcrossProjects(has, needed int) bool { return has > 1 && Suits(has, needed) }

// IsMostlyGuarded reports whether code is written to work without a group. A few tests among hundreds of unguarded
// lookups, as Kubespray has for its control plane, do not make a group optional.
func IsMostlyGuarded(tests, plainLookups int) bool { return tests > 0 && plainLookups <= 5*tests }

// MaxDryRuns limits how many mismatches of one inventory get a dry run, since each follows all the runs again. The
// others are reported without their consequences.
const MaxDryRuns = 50

// SampledHosts is how many of a group's hosts a rule examines, if it has to compute the variables of each.
const SampledHosts = 8

// IsNeededThroughout reports whether so many playbooks fail without a group that the inventory is unusable. A single
// playbook may be an add-on that needs its own group.
func IsNeededThroughout(failingPlaybooks int) bool { return failingPlaybooks > 1 }

// AppearsOnce reports whether a name appears only once in a project, so that it may be a typo.
func AppearsOnce(places int) bool { return places <= 1 }
