package preflight

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

var orders = []string{"inventory", "reverse_inventory", "sorted", "reverse_sorted", "shuffle"}

// checkBatches fails for a serial or an order at which Ansible stops when it divides a play's hosts into batches.
func (k *checker) checkBatches() {
	for _, play := range k.run.Plays {
		if v, isKnown := k.keyword(play, "order", play.Play.OrderKeyword); isKnown {
			if name, _ := v.(string); !slices.Contains(orders, name) {
				k.failf("%s: order must be one of %s", k.place(play.Play.OrderKeyword.Span()),
					strings.Join(orders, ", "))
			}
		}
		if v, isKnown := k.keyword(play, "serial", play.Play.SerialKeyword); isKnown && reachesBadSize(v, play.Hosts) {
			k.failf("%s: serial must be a whole number, a whole percentage, or a list of those",
				k.place(play.Play.SerialKeyword.Span()))
		}
	}
}

// keyword returns the value of a play's keyword, if the run uses it and it is known. It fails for one that reads a
// variable that is not set.
func (k *checker) keyword(play *flow.Play, name string, written *playbook.Data) (v any, isKnown bool) {
	if written == nil || written.Texts != nil && k.mayHaveUnreadVars(play) {
		return nil, false
	}
	v, isKnown, unset := play.KeywordValue(written)
	if unset != "" {
		k.failf("%s: %s needs the variable %s, which is not set; a play's keywords see no variable of the inventory",
			k.place(written.Span()), name, unset)
	}
	return v, isKnown && v != nil && !k.onlyLists
}

// reachesBadSize reports whether hosts are still left when Ansible gets to an item of serial that is no size.
func reachesBadSize(serial any, hosts flow.Reach) bool {
	items, isList := serial.([]any)
	if !isList {
		items = []any{serial}
	}
	left := hosts.Sure.Len()
	for _, item := range items {
		if left <= 0 {
			break
		}
		size, ok := batchSize(item, hosts.Possible.Len())
		if !ok || size <= 0 { // A size of zero or less takes all hosts.
			return !ok
		}
		left -= size
	}
	return false
}

// batchSize returns the number of hosts, out of total, that an item of serial stands for.
func batchSize(item any, total int) (size int, ok bool) {
	switch item := item.(type) {
	case bool, *big.Int:
		return total, true
	case int64:
		return int(item), true
	case float64:
		return int(item), true
	case string:
		number, isShare := strings.CutSuffix(item, "%")
		size, err := strconv.Atoi(strings.ReplaceAll(strings.TrimSpace(number), "_", ""))
		if isShare {
			size = max(size*total/100, 1)
		}
		return size, err == nil
	}
	return 0, false
}
