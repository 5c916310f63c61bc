package playbook

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

// Body is a play with its roles and includes expanded, in running order.
type Body struct {
	Play *Play
	// Dir is the folder of the play's own playbook.
	Dir   string
	Steps []*Step
	// VarsFiles are the play's vars_files, lowest precedence first.
	VarsFiles []VarsChoice
	// Public are the roles whose defaults and vars the whole play sees, lowest precedence first.
	Public []PublicRole
	// Roles are all the roles that the play reaches, and Files the code that it reaches outside them.
	Roles []*Role
	Files []*File
	// Facts are the steps that set each variable, in order.
	Facts map[string][]*Step
	// Opaque is set when some variables come from a source that cannot be read.
	Opaque bool
	// Unchecked may repeat what another play has: items with the same Kind and Name are duplicates.
	Unchecked []diag.Unchecked
	// Missing are the files of import_tasks and vars_files that do not exist.
	Missing []MissingFile
	// BrokenRoles are the roles that are given by a path that does not exist.
	BrokenRoles []BrokenRole

	lib *Library
}

// PublicRole is a role whose variables the steps outside it see.
type PublicRole struct {
	*Role
	// From is the first step that sees them. It is 0 unless include_role includes the role.
	From int
	// Asked is set when the including task says public: true, which also overrides private_role_vars.
	Asked bool
	// Include is the innermost include_role that includes it, or nil. If no host runs it, the variables stay private.
	Include *Step
}

// VarsChoice is the files that an entry of vars_files or an include_vars may load.
type VarsChoice struct {
	Files []*File
	// Certain is set when all of them load. Otherwise the choice is made at run time.
	Certain bool
	// Names are the alternatives of an entry of vars_files, of which Ansible loads the first that exists.
	Names []*Data

	// partial is set when it may also mean a file that is not among Files.
	partial bool
}

// isUnread reports whether it may load a file that is not here or cannot be read.
func (c VarsChoice) isUnread() bool {
	return c.partial || len(c.Files) == 0 ||
		slices.ContainsFunc(c.Files, func(file *File) bool { return file.Problem != "" })
}

// Step is a task at one position in a play. The steps of a block, a role or an include follow it directly.
type Step struct {
	Task *Task
	// Index is the step's index in Body.Steps, and End is the index just past the steps under it.
	Index, End int
	Parent     *Step
	// Role is the innermost role around the step.
	Role *Role
	// Opens are the roles whose variables the steps under this one see, lowest precedence first.
	Opens []*Role
	// Choice is set when the step is one of the files or roles that its parent's templated name may mean.
	Choice *Choice
	// Notified are, for a role's handlers, the steps that use the role. Only their hosts can notify one.
	Notified []*Step
	// Keywords are those that apply to the task, including its own.
	Keywords *Keywords
	// Earlier is the last step that used the same role in the same way, which Ansible runs only once for each host.
	Earlier *Step
	// Repeats are the later calls of the same role, which have no steps because this one has run it.
	Repeats []*Step
	// Templates are the files that the task may render.
	Templates []*File
	// Loads are the files that include_vars may load.
	Loads *VarsChoice
	// Unread is set when what the step includes cannot be read.
	Unread *Unread
	// OnDemand is set for a handler or a rescue section, which may not run.
	OnDemand bool
	// Looped is set when the step or one around it has a loop.
	Looped bool
	// HoldsAlways is set for a block, an import or a role with a task in it that is tagged always.
	HoldsAlways bool
	// IgnoresErrors is set when the run continues after the step fails, because of ignore_errors or a rescue section.
	IgnoresErrors bool

	// inherited are the keywords that the steps under this one inherit.
	inherited *Keywords
	roles     *rolePath
}

// Choice is one candidate for a templated name.
type Choice struct {
	Name *Data
	Path string
	// Indirect is set for a file that another candidate includes. It runs only if the name is known to resolve to it.
	Indirect bool
}

// section is the task of a step that only holds others.
var section = &Task{Kind: Block}
