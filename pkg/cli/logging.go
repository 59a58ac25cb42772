package cli

import (
	"strconv"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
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
