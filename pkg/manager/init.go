package manager

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/berth-addon/berth/internal/sandbox"
	"github.com/berth-addon/berth/internal/sweepcmd"
)

// ownProgram is the path of a program that has called Init, and so can run the cleanup Job.
var ownProgram string

// Init must come first in main. It lets the program be its own helper: the cleanup Job on managed clusters, which
// runs it with "sweep" as the first argument, and the processes in which charts are rendered within limits.
// In those it does not return.
func Init() {
	sandbox.Init()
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
