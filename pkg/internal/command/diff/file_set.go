package diff

// fileSet is a set of changed files, and what else is known of the text that leads to them. A set refers to its parts
// and does not copy them, so any number of tasks may share a long list or a long chain of variables. Parts may form a
// cycle. A nil set is empty.
type fileSet struct {
	paths         []string
	parts, wholes []*fileSet
	// traits include those of the parts.
	traits trait
	// isNoted is set once the report has the files.
	isNoted bool
}

type trait uint8

const (
	hasFiles trait = 1 << iota
	// namesController is for a text with a word such as localhost.
	namesController
	// takesOutput is for a text that reads the output of a program.
	takesOutput
	// needsUnset is for a text that needs a variable which the project does not set.
	needsUnset
	// runsProgram is for a command that names a program of the project. If that is not in a files folder, from which it
	// would be copied to any host, the command also has runsInPlace.
	runsProgram
	runsInPlace
)

func setOf(parts ...*fileSet) *fileSet { return new(fileSet).include(parts...) }

func (s *fileSet) has(t trait) bool { return s != nil && s.traits&t != 0 }

// add returns s with some more files, or a new set if s is nil.
func (s *fileSet) add(paths ...string) *fileSet {
	if s == nil {
		s = new(fileSet)
	}
	if s.paths = append(s.paths, paths...); len(paths) > 0 {
		s.mark(hasFiles)
	}
	return s
}

// include makes other sets parts of s, and returns s.
func (s *fileSet) include(parts ...*fileSet) *fileSet {
	for _, part := range parts {
		if part != nil {
			s.parts, part.wholes = append(s.parts, part), append(part.wholes, s)
			s.mark(part.traits)
		}
	}
	return s
}

// mark gives traits to s and to the sets that include it.
func (s *fileSet) mark(t trait) {
	if s.traits&t != t {
		s.traits |= t
		for _, whole := range s.wholes {
			whole.mark(t)
		}
	}
}

// fileSets has one set for each key.
type fileSets[K comparable] map[K]*fileSet

func (m fileSets[K]) add(key K, path string) { m[key] = m[key].add(path) }

// get returns the set for key, and fills it the first time. Unlike with a memo.Map, fill may ask for its own key.
func (m fileSets[K]) get(key K, fill func(*fileSet)) *fileSet {
	if m[key] == nil {
		m[key] = new(fileSet)
		fill(m[key])
	}
	return m[key]
}
