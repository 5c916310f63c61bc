// Package convention is the one place for what invcheck assumes about how people lay out and name things:
// every count and every list of names that bears on a verdict. None of them silences a finding that has been made.
package convention

// Suits tells whether an inventory that has some of a playbook's names is one that the playbook may be run on, when the
// inventory that suits it best has best of them. Half is enough, so that a cluster without its optional groups still is,
// and one that only shares a common name such as db is not.
func Suits(has, best int) bool { return has > 0 && 2*has >= best }

// SuitsFromAfar is Suits for an inventory and a playbook of two projects. One name in common may be chance.
func SuitsFromAfar(has, needed int) bool { return has > 1 && Suits(has, needed) }

// IsMostlyGuarded tells whether code is written for a group to be missing. A few tests among hundreds of plain lookups,
// as Kubespray has of its control plane, do not make a group optional.
func IsMostlyGuarded(tests, plainLookups int) bool { return tests > 0 && plainLookups <= 5*tests }

// MaxTrials limits the mismatches of one inventory whose consequence is worked out, since each follows all its runs again.
// The others are reported without it.
const MaxTrials = 50

// SampledHosts is how many of a group's hosts a rule looks at, where it has to work out the variables of each.
const SampledHosts = 8

// IsNeededThroughout tells whether so many playbooks fail without a group that its inventory is of no use, whichever of
// them is run. One playbook may be an add-on that brings its own group.
func IsNeededThroughout(failingPlaybooks int) bool { return failingPlaybooks > 1 }

// StandsAlone tells whether a name has so few places in a project that it may be a slip, and bears out no other.
func StandsAlone(places int) bool { return places <= 1 }
