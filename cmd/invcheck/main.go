// Command invcheck checks Ansible inventories and everything that names a group.
package main

import (
	"os"

	"github.com/invcheck/invcheck/pkg/cli"
)

func main() {
	delayFirstCollection()
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
