package release

// before219 tells whether the release precedes 2.19, which rebuilt templating.
func (r Release) before219() bool { return r >= V218 }

// SkipsINIInFolders tells whether .ini is among the endings that a folder source skips by default.
func (r Release) SkipsINIInFolders() bool { return r.before219() }

// TakesPluralCollectionsPaths tells whether collections_paths and ANSIBLE_COLLECTIONS_PATHS are read.
func (r Release) TakesPluralCollectionsPaths() bool { return r.before219() }

// ConvertsText tells whether text such as False, no or ['a',] becomes a boolean or a list,
// when a template renders to it or set_fact is given it.
func (r Release) ConvertsText() bool { return r.before219() }

// RendersWholeValues tells whether reading one key or item of a variable renders all the others too.
func (r Release) RendersWholeValues() bool { return r.before219() }

// TakesTruthyConditions tells whether a condition may give something other than a boolean, as `when: groups['web']` does.
func (r Release) TakesTruthyConditions() bool { return r.before219() }

// ConstructedTakesTruthy is TakesTruthyConditions for the `groups` of the constructed plugin.
func (r Release) ConstructedTakesTruthy() bool { return r.before219() }

// FiltersRaiseOnUndefined tells whether a filter, a test or a method fails at once on an undefined value,
// so that a later default does not help, as in groups.x | first | default(y).
func (r Release) FiltersRaiseOnUndefined() bool { return r.before219() }

// ForgivesDelegateOfSkippedTask tells whether delegate_to may be undefined in a task that is skipped.
func (r Release) ForgivesDelegateOfSkippedTask() bool { return r.before219() }

// ForgivesPlayName tells whether a play's name may read something undefined.
func (r Release) ForgivesPlayName() bool { return r.before219() }

// TriesINIOnTOML tells whether the ini plugin takes a file that ends in .toml.
func (r Release) TriesINIOnTOML() bool { return r.before219() }

// ScriptsMayOmitHostVars tells whether a script whose _meta has no hostvars is asked about each host, and not refused.
func (r Release) ScriptsMayOmitHostVars() bool { return r.before219() }

// KeyedGroupsKeepNull tells whether default_value in keyed_groups stands only for empty text, and not for null.
func (r Release) KeyedGroupsKeepNull() bool { return r.before219() }

// ReadsINIByPathWithComma tells whether the ini plugin reads a file that is given by a relative path with a comma in it.
func (r Release) ReadsINIByPathWithComma() bool { return r.before219() }
