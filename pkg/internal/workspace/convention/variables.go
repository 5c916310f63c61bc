package convention

// IsForOtherCode reports whether so many of an inventory's variables are unread that the code for them must be
// elsewhere, as when a repository holds a cluster's inventory and a few playbooks, but not the installer.
func IsForOtherCode(unread, all int) bool { return unread > 10 && unread*2 > all }
