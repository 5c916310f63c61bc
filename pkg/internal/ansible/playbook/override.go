package playbook

import "slices"

// Override adds the variables of a later file of the same rank, such as the next -e. The definitions that they override
// stay in All, since hash_behaviour = merge takes keys from them.
func (vars Vars) Override(later Vars) {
	for name, v := range later {
		if earlier := vars[name]; earlier != nil {
			both := *v
			both.all = slices.Concat(v.All(), earlier.All())
			v = &both
		}
		vars[name] = v
	}
}

// All returns the variable's own definition, and then those that Override has replaced, strongest first.
func (v *Var) All() []*Var {
	if v.all == nil {
		return []*Var{v}
	}
	return v.all
}

// Combine returns the variables of files of the same rank, given weakest first. Callers must not change the result.
func Combine(files []*File) Vars {
	if len(files) == 1 {
		return files[0].Vars
	}
	var vars Vars
	for _, file := range files {
		if vars == nil {
			vars = Vars{}
		}
		vars.Override(file.Vars)
	}
	return vars
}
