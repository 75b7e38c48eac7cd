package launch

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"go.uber.org/zap"
)

// printSummary has the erprint beside collect summarise an experiment on standard error. The run is
// over, so a failure or a signal costs only the summary.
func printSummary(path string, log *zap.SugaredLogger) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	self, err := os.Executable()
	if err == nil {
		erprint := exec.CommandContext(ctx, filepath.Join(filepath.Dir(self), "erprint"), "-printmode", "text", "-summary", path) //nolint:gosec // our own program
		erprint.Stdout, erprint.Stderr = os.Stderr, os.Stderr
		err = erprint.Run()
	}
	if err != nil {
		log.Warnf("no summary, since the erprint beside collect failed: %v", err)
	}
}
