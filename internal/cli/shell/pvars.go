package shell

import (
	"context"
	"errors"
	"fmt"

	"github.com/waitall/waitall/internal/analysis/variables"
	"github.com/waitall/waitall/internal/output/report"
)

func variableCommands() []command {
	return []command{
		{name: "pvars", kind: output, needs: needing(variables.ByProcess), prepare: always(printVariables),
			help: "List each rank's MPI_T performance variables, recorded with collect --pvars"},
		{name: "pvar", arguments: []string{"NAME"}, kind: output, prepare: prepareVariable,
			help: "Describe a performance variable, and list the calls at which it grew or peaked"},
	}
}

func printVariables(ctx context.Context, s *session) error {
	t, warnings, err := report.Variables(ctx, s.subject)
	if limit := s.layout.Limit; err == nil && limit > 0 {
		t.Rows = t.Rows[:min(len(t.Rows), limit)]
	}
	return s.printWarned(t, warnings, err)
}

func prepareVariable(args []string) (action, error) {
	name := args[0]
	return func(ctx context.Context, s *session) error {
		t, warnings, err := report.VariablePlaces(ctx, s.subject, name, s.layout.Limit)
		if errors.Is(err, report.ErrNoSuchVariable) {
			err = fmt.Errorf("%w: %q; %s", err, name, suggest(name, variables.Names(s.subject...), "-pvars lists them"))
		}
		return s.printWarned(t, warnings, err)
	}, nil
}
