package jinja

// lookupEnv answers the env lookup for one term. A variable that is not set gives the argument default, or "".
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
