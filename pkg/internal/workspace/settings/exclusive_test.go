package settings

import "testing"

func TestExclusiveGroupsAddToThoseOfAProfile(t *testing.T) {
	s := mustLoad(t, project(t, "version: 1\nexclusive_groups: [{groups: [a, b, a], reason: why}]"))
	check(t, "own", s.Profile(named("server")).Exclusive,
		[]ExclusiveGroups{{Groups: []string{"a", "b"}, Reason: "why"}})
	check(t, "k3s", s.Profile(named("k3s_cluster")).Exclusive[1].Groups, []string{"server", "agent"})
}
