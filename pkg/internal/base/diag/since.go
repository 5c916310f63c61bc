package diag

// Since describes a result that has only the findings that a change introduces.
type Since struct {
	// Revision is as the user gave it, and Commit is the full ID of the commit that was compared.
	Revision string `json:"revision"`
	Commit   string `json:"commit"`
	// Older counts the findings that are left out because the commit has them too.
	Older int `json:"older"`
	// Command lists all findings.
	Command string `json:"-"`
}
