package jinja

// lookupEnv evaluates the env lookup for one term. An unset variable gives the default argument, or "".
func (c *call) lookupEnv(term any) any {
	name, ok := c.known(term).(string)
	if !c.assume(ok) {
		return Unknown{}
	}
	fallback := c.arg(byName, "default", "")
	if value, isSet := c.LookupEnv(name); isSet {
		return value
	}
	return fallback
}
