package flow

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
)

// passUnread follows a step whose content cannot be read.
//
// A role or a file seldom makes a group, so the groups are taken to stay as they are, and what fails later is only
// no longer sure. An inventory is refreshed because it has changed, so from there on it is open.
func (p *Play) passUnread(step *playbook.Step) {
	if p.passing(step).Best() < Possible {
		return
	}
	p.run.noteUnread(step.Unread)
	if step.Unread.Kind == playbook.Refresh && !p.run.state.refreshed {
		next := p.run.state.next()
		next.refreshed = true
		p.commit(step, next)
	}
}

func (r *Run) noteUnread(part *playbook.Unread) {
	if !r.unreadAt[part.Span] {
		r.unreadAt[part.Span], r.Unread = true, append(r.Unread, part)
	}
}

// lastUnread returns the latest part so far that may have added a name, or nil. A refresh goes before all others.
func (r *Run) lastUnread() *playbook.Unread {
	switch {
	case r.state.refreshed:
		isRefresh := func(part *playbook.Unread) bool { return part.Kind == playbook.Refresh }
		return r.Unread[slices.IndexFunc(r.Unread, isRefresh)]
	case len(r.Unread) > 0:
		return r.Unread[len(r.Unread)-1]
	}
	return nil
}
