package reads

import "github.com/invcheck/invcheck/pkg/internal/ansible/playbook"

// Evaluated returns all the templates and conditions that a step may evaluate.
func Evaluated(step *playbook.Step) []*playbook.Text { return textsOf(step) }
