// Package stderrlog gives the commands one way to word their messages.
package stderrlog

import (
	"os"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// New returns a logger that writes lines such as "collect: warning: text" to standard error.
func New(command string, level zapcore.LevelEnabler) *zap.Logger {
	encoder := zapcore.NewConsoleEncoder(zapcore.EncoderConfig{
		LevelKey: "level", MessageKey: "message", ConsoleSeparator: ": ",
		EncodeLevel: func(level zapcore.Level, line zapcore.PrimitiveArrayEncoder) {
			line.AppendString(command)
			if level == zap.WarnLevel {
				line.AppendString("warning")
			}
		},
	})
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), level))
}
