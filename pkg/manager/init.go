package manager

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/berth-addon/berth/internal/sweepcmd"
)

// ownProgram is the path of a program that has called Init, and so can run the cleanup Job.
var ownProgram string

// Init must come first in main. It lets the program's image be that of the cleanup Job on managed clusters.
// That runs it with "sweep" as the first argument, and Init then does not return.
func Init() {
	ownProgram, _ = os.Executable() // Without it, the image's entry point has to do.
	if len(os.Args) > 1 && os.Args[1] == "sweep" {
		os.Exit(sweep(os.Args[2:]))
	}
}

func sweep(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cmd := sweepcmd.New(func() (*rest.Config, error) {
		return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil).ClientConfig()
	}, fmt.Errorf)
	cmd.SetArgs(args)
	if cmd.SilenceUsage = true; cmd.ExecuteContext(ctx) != nil {
		return 1
	}
	return 0
}
