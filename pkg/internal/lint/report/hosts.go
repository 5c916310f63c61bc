package report

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// Hosts are names that go into JSON with their secrets masked, and never as null.
type Hosts []string

func (h Hosts) MarshalJSON() ([]byte, error) { return json.Marshal(lists.Map(h, MaskHost)) }

// MaskHost masks a secret that Ansible took for a host's name.
func MaskHost(name string) string { return diag.MaskHost(name) }

// shortestRange is the fewest hosts that are easier to read as a range than as a list.
const shortestRange = 3

var digits = memo.Regexp(`[0-9]+`)

// FoldHosts returns hosts as one line that is safe to print, such as "web[01:20], db1 and 300 more".
// It keeps their order, and names at most limit hosts and ranges, but at least one. Ranges use inventory syntax.
func FoldHosts(hosts []string, limit int) string {
	var parts []string
	for len(hosts) > 0 && len(parts) < max(limit, 1) {
		part, n := leadingRange(hosts)
		parts, hosts = append(parts, Safe(MaskHost(part))), hosts[n:]
	}
	line := strings.Join(parts, ", ")
	if len(hosts) > 0 {
		line += fmt.Sprintf(" and %d more", len(hosts))
	}
	return line
}

// leadingRange returns the range at the start of hosts and its length, or else the first host.
func leadingRange(hosts []string) (string, int) {
	name := hosts[0]
	for _, at := range digits().FindAllStringIndex(name, -1) {
		prefix, number, suffix := name[:at[0]], name[at[0]:at[1]], name[at[1]:]
		first, err := strconv.Atoi(number)
		if err != nil {
			continue
		}
		n, last := 1, number
		for ; n < len(hosts); n++ {
			next := fmt.Sprintf("%0*d", len(number), first+n)
			// Ansible refuses a padded range whose ends differ in width.
			outgrown := number != strconv.Itoa(first) && len(next) > len(number)
			if outgrown || hosts[n] != prefix+next+suffix {
				break
			}
			last = next
		}
		if n >= shortestRange {
			return prefix + "[" + number + ":" + last + "]" + suffix, n
		}
	}
	return name, 1
}
