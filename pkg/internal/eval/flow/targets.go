package flow

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

// Groups returns the names that the play's pattern gives as groups, whatever their operator. Globs and regexes are
// expanded.
func (p *Play) Groups() []string {
	asked := &groupRecorder{view: view{p.start, Possible}}
	for _, term := range p.Terms {
		if !term.Vague {
			_, _, _ = term.Select(asked) // A term that fails has shown in Err.
		}
	}
	return asked.names
}

// groupRecorder is a graph without hosts that notes which groups it is asked for.
type groupRecorder struct {
	view
	names []string
}

func (*groupRecorder) HostCount() int { return 0 }

func (r *groupRecorder) GroupHosts(name string) ([]inventory.HostID, bool) {
	r.names = append(r.names, name)
	return nil, true
}
