package release

// before219 reports whether the release is older than 2.19, which rebuilt templating.
func (r Release) before219() bool { return r >= V218 }

// SkipsINIInFolders reports whether an inventory folder skips *.ini files by default.
func (r Release) SkipsINIInFolders() bool { return r.before219() }

// TakesPluralCollectionsPaths reports whether collections_paths and ANSIBLE_COLLECTIONS_PATHS are read.
func (r Release) TakesPluralCollectionsPaths() bool { return r.before219() }

// ConvertsText reports whether a string such as False, no or ['a',] becomes a boolean or a list
// when a template renders it or set_fact is given it.
func (r Release) ConvertsText() bool { return r.before219() }

// RendersWholeValues reports whether reading one key or item of a variable renders all the others too.
func (r Release) RendersWholeValues() bool { return r.before219() }

// TakesTruthyConditions reports whether a condition may have a value other than a boolean,
// as `when: groups['web']` does.
func (r Release) TakesTruthyConditions() bool { return r.before219() }

// ConstructedTakesTruthy is like TakesTruthyConditions, for the `groups` of the constructed plugin.
func (r Release) ConstructedTakesTruthy() bool { return r.before219() }

// FiltersRaiseOnUndefined reports whether a filter, a test or a method fails at once on an undefined value,
// so that a later default does not help, as in groups.x | first | default(y).
func (r Release) FiltersRaiseOnUndefined() bool { return r.before219() }

// ForgivesDelegateOfSkippedTask reports whether delegate_to may be undefined in a task that is skipped.
func (r Release) ForgivesDelegateOfSkippedTask() bool { return r.before219() }

// ForgivesPlayName reports whether a play's name may read an undefined value.
func (r Release) ForgivesPlayName() bool { return r.before219() }

// MayForgiveUndefined reports whether error_on_undefined_vars can be turned off. Later releases ignore it.
func (r Release) MayForgiveUndefined() bool { return r.before219() }

// RefusesBareInlineIf reports whether a condition such as `a if b else c` is a syntax error without brackets.
func (r Release) RefusesBareInlineIf() bool { return r.before219() }

// KeepsIPv6PrefixWhole reports whether a pattern that only starts like an IPv6 address, such as 2001:db8::*,
// is one term.
func (r Release) KeepsIPv6PrefixWhole() bool { return r.before219() }

// TriesINIOnTOML reports whether the ini plugin accepts a file that ends in .toml.
func (r Release) TriesINIOnTOML() bool { return r.before219() }

// ScriptsMayOmitHostVars reports whether a script whose _meta has no hostvars is called with --host for each host.
// Later releases reject its output.
func (r Release) ScriptsMayOmitHostVars() bool { return r.before219() }

// KeyedGroupsKeepNull reports whether default_value in keyed_groups replaces only an empty string, and not null.
func (r Release) KeyedGroupsKeepNull() bool { return r.before219() }

// ReadsINIByPathWithComma reports whether the ini plugin reads a file whose relative path contains a comma.
func (r Release) ReadsINIByPathWithComma() bool { return r.before219() }

// GeneratorReadsExtraVars reports whether the generator plugin has the option use_extra_vars.
func (r Release) GeneratorReadsExtraVars() bool { return r <= V221 }

// UnsafeMakesText reports whether a scalar that is tagged !unsafe is text, even if it spells a number or a boolean.
func (r Release) UnsafeMakesText() bool { return r.before219() }

// PrintsTuples reports whether a tuple inside a template's text has round brackets. Later releases print a list.
func (r Release) PrintsTuples() bool { return r.before219() }

// ListTakesUndefinedIndex reports whether default catches list[x] where x is undefined.
func (r Release) ListTakesUndefinedIndex() bool { return r.before219() }
