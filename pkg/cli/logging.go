package cli

import (
	"context"
	"strconv"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/berth-addon/berth/internal/execute"
)

// bodyLevel is the verbosity from which client-go logs requests and responses whole, and with them the works' Secrets.
const bodyLevel = 8

func (f *controllerFlags) logger(cmd *cobra.Command) (logr.Logger, error) {
	if f.logging.Level != nil && f.logging.Level.Enabled(-bodyLevel) {
		warn(cmd, "--zap-log-level is lowered to "+strconv.Itoa(bodyLevel-1)+": higher levels would log the values of Secrets.")
		if err := cmd.Flags().Set("zap-log-level", strconv.Itoa(bodyLevel-1)); err != nil {
			return logr.Logger{}, err
		}
	}
	return zap.New(zap.UseFlagOptions(&f.logging), zap.WriteTo(cmd.ErrOrStderr())), nil
}

// hubWarnings logs them as client-go would, but for the secrets that an admission rule may quote.
type hubWarnings struct{}

func (hubWarnings) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	log.FromContext(ctx).Info("Warning: " + execute.Quote(ctx, text))
}
