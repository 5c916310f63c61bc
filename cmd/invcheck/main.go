// Command invcheck checks Ansible inventories and everything that names a group.
package main

import (
	"os"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/cli"
)

func main() {
	if isServer(os.Args[1:]) {
		paceServer()
	} else {
		delayFirstCollection()
	}
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// isServer reports whether the first argument that is not a flag is the server command.
func isServer(args []string) bool {
	i := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	return i >= 0 && args[i] == "server"
}
