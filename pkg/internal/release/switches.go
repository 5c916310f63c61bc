package release

func (r Release) upTo(last Release) bool { return r >= last }

// SkipsINIInFolders tells whether .ini is among the endings that a folder source skips by default.
func (r Release) SkipsINIInFolders() bool { return r.upTo(V218) }

// TakesPluralCollectionsPaths tells whether collections_paths and ANSIBLE_COLLECTIONS_PATHS are read.
func (r Release) TakesPluralCollectionsPaths() bool { return r.upTo(V218) }

// ConvertsText tells whether text such as False, no or ['a',] becomes a boolean or a list,
// when a template renders to it or set_fact is given it.
func (r Release) ConvertsText() bool { return r.upTo(V218) }

// RendersWholeValues tells whether reading one key or item of a variable renders all the others too.
func (r Release) RendersWholeValues() bool { return r.upTo(V218) }

// TakesTruthyConditions tells whether a condition may give something other than a boolean, as `when: groups['web']` does.
func (r Release) TakesTruthyConditions() bool { return r.upTo(V218) }

// ConstructedTakesTruthy is TakesTruthyConditions for the `groups` of the constructed plugin.
func (r Release) ConstructedTakesTruthy() bool { return r.upTo(V218) }
