package diag

// Coverage says how much of the playbooks was checked.
type Coverage struct {
	Plays, PlaysChecked int
	// UnreadImports counts the imported playbooks that could not be read. Their plays are not among Plays.
	UnreadImports int
}

// IsComplete reports whether there are plays, and all of them were checked.
func (c Coverage) IsComplete() bool {
	return c.Plays > 0 && c.PlaysChecked == c.Plays && c.UnreadImports == 0
}
