// Berth installs Open Cluster Management addons into any namespace, and never loses one that is in use.
package main

import (
	"os"

	"github.com/berth-addon/berth/pkg/cli"
)

func main() {
	os.Exit(cli.Main())
}
