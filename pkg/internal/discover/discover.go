// Package discover works out what is run with what, and how we know.
package discover

import (
	"context"

	"github.com/invcheck/invcheck/pkg/internal/project"
)

type (
	// Request says what to load.
	Request = project.Request
	// Workspace is all that a request leads to.
	Workspace = project.Workspace
	// Start is a folder in which Ansible is taken to be started.
	Start = project.Start
)

// ErrNothingToCheck is returned, wrapped, when there is neither an inventory nor a playbook.
var ErrNothingToCheck = project.ErrNothingToCheck

// Open finds and loads what r asks for.
func Open(ctx context.Context, r Request) (*Workspace, error) { return project.Open(ctx, r) }
