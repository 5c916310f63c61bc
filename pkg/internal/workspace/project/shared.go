package project

import "github.com/invcheck/invcheck/pkg/internal/ansible/playbook"

// VarsFile reads path as a file of variables, whether or not the project loads it.
func (p *Project) VarsFile(path string) *playbook.File { return p.loader.Library.VarsFile(path) }

// Root returns the top of the project's workspace.
func (p *Project) Root() string { return p.loader.Root }

// Shared returns what compute gives for a key, and calls it once for all the projects of p's workspace.
// The key must have a type of the caller's own.
func Shared[K comparable, T any](p *Project, key K, compute func() T) T {
	return p.loader.shared.Get(key, func() any { return compute() }).(T)
}
