package diag

// Evidence says how we know that a file is in use, or that a playbook runs on an inventory. A greater value is
// stronger.
type Evidence uint8

const (
	// Inactive marks what is not in use, such as an example, test data or a template.
	Inactive Evidence = iota + 1
	// Guessed marks what was discovered, and paired by the group names that it has in common.
	Guessed
	// Stated marks what the repository declares in ansible.cfg, a command or a Molecule scenario.
	Stated
	// Named marks what the user asked for with flags, paths, or runs in the settings.
	Named
)

// evidenceNames are the values in JSON output, which must not change.
var evidenceNames = [...]string{Inactive: "aside", Guessed: "guessed", Stated: "stated", Named: "named"}

func (e Evidence) String() string { return evidenceNames[e] }

// Certainty says how certain it is that a finding is a mistake. A greater value is more certain. For files that are in
// use, and with no Doubt, Possible gives a note, Likely a warning and Certain an error. CertainIfRun gives an error if
// the user named the run, and otherwise a warning.
type Certainty uint8

const (
	// Possible is worth knowing, but may well be intended.
	Possible Certainty = iota + 1
	// Likely is a probable mistake that may do harm: a term matches nothing, a lookup may fail, a file is never loaded.
	Likely
	// CertainIfRun stops a run or leaves a play without hosts, if anyone starts that run.
	CertainIfRun
	// Certain is wrong however the files are run: Ansible rejects or misreads them, or a similar name shows what was
	// meant.
	Certain
)

// Grounds determine a finding's severity.
type Grounds struct {
	Certainty Certainty
	// Evidence is that of the run, the inventory or the file that the finding is about.
	Evidence Evidence
	// Doubt is what keeps the fact from being proved, if anything does.
	Doubt Doubt
}
