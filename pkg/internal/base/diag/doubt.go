package diag

import "fmt"

// Doubt says why a fact is not proved to be a mistake. The zero Doubt means that it is.
type Doubt struct {
	Kind DoubtKind
	// Reason is a sentence for the user.
	Reason string
}

// DoubtKind is the proof that a fact lacks. Its values are those of the JSON report.
type DoubtKind string

const (
	// NotInUse means that nothing in use loads the file.
	NotInUse DoubtKind = "not-in-use"
	// DefinedElsewhere means that another inventory, a task or a header in some file defines the name.
	DefinedElsewhere DoubtKind = "defined-elsewhere"
	// UnreadSource means that something which was not read may supply what is missing.
	UnreadSource DoubtKind = "unread-source"
	// Mentioned means that a file which is not interpreted, such as a script, has the name.
	Mentioned DoubtKind = "mentioned"
	// Optional means that the project is written to work without what is missing.
	Optional DoubtKind = "optional"
	// GuessedRun means that nothing shows that these files are used together.
	GuessedRun DoubtKind = "guessed-run"
	// Harmless means that the run gives the same result either way.
	Harmless DoubtKind = "harmless"
)

// Because returns a doubt of this kind. Its arguments are those of fmt.Sprintf.
func (k DoubtKind) Because(format string, args ...any) Doubt {
	return Doubt{k, fmt.Sprintf(format, args...)}
}

// Exists reports whether there is a doubt.
func (d Doubt) Exists() bool { return d.Kind != "" }
