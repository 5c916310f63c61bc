package pattern

import (
	"net/netip"
	"regexp"
	"sync"
)

var withPort = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([\w.-]*[a-zA-Z0-9]|\[[\w.:-]+\]):[0-9]+$`)
})

func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil || withPort().MatchString(text)
}
