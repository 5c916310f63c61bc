package diag

// Evidence says how we know that a file is in use, or that a playbook is run on an inventory. A greater one is stronger.
type Evidence uint8

const (
	// Aside is what its role shows not to be in use: an example, a test's data, a template.
	Aside Evidence = iota + 1
	// Guessed is what was only found, and paired by the names that it has in common.
	Guessed
	// Stated is what the repository says: in ansible.cfg, in a command, in a Molecule scenario.
	Stated
	// Named is what the user asked for: by flags, by paths, or under runs in the settings.
	Named
)

var evidenceNames = [...]string{Aside: "aside", Guessed: "guessed", Stated: "stated", Named: "named"}

func (e Evidence) String() string { return evidenceNames[e] }

// Certainty says how surely a fact is a mistake. A greater one is surer.
type Certainty uint8

const (
	// Possible is worth knowing, and as likely meant as not.
	Possible Certainty = iota + 1
	// Likely is a slip that may do harm: a term matches nothing, a lookup may fail, a file is never loaded.
	Likely
	// CertainIfRun surely stops a run or leaves a play without hosts, provided that anyone makes that run.
	CertainIfRun
	// Certain is wrong however the files are run: Ansible refuses or misreads them, or a look-alike shows what was meant.
	Certain
)

// Grounds are what a finding's severity follows from.
type Grounds struct {
	Certainty Certainty
	// Evidence is that of the run, the inventory or the file that the finding is about.
	Evidence Evidence
	// Doubt is what keeps the fact from being proved, if anything does.
	Doubt Doubt
}
