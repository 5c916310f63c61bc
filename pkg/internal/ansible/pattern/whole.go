package pattern

// ParseWhole reads text, which is not empty, as one term. Ansible reads each line of a limit file so.
func ParseWhole(text string) Term { return parseTerm(text, 0) }
