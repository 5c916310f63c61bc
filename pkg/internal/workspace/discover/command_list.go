package discover

import "github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"

// Command is a command in a script, a Makefile or CI.
type Command struct {
	*cmdline.Command
	// Dir is the folder that it starts in, and Sources are those of its inventory. Each is empty if it is unknown.
	Dir     string
	Sources []string
}

// Commands returns every command of the repository that runs something, whether or not its inventory is checked.
// Their words include the defaults of variables.
func (w *Workspace) Commands() []Command {
	var commands []Command
	for _, c := range w.layout().commands {
		found := Command{c.withDefaults, c.dir, c.sources}
		if c.inventory != nil {
			found.Sources = c.inventory.Sources
		}
		commands = append(commands, found)
	}
	return commands
}
