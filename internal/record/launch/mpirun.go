package launch

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/record/mpilib"
)

// isMpirun reports whether the program is a launcher that comes with an MPI library.
func (p program) isMpirun() bool {
	name, _, _ := strings.Cut(filepath.Base(p.name), ".")
	return slices.Contains([]string{"mpirun", "mpiexec", "orterun", "prterun"}, name)
}

// isLauncher reports whether the program starts ranks.
func (p program) isLauncher() bool {
	return p.isMpirun() || slices.Contains([]string{"srun", "aprun", "jsrun"}, filepath.Base(p.name))
}

// launcherIndex returns the place of the first launcher in a command, or -1.
func launcherIndex(command []string) int {
	return slices.IndexFunc(command, func(word string) bool { return program{name: word}.isLauncher() })
}

// launchedLibraries returns the MPI libraries that a launch will load, as far as its command shows.
// It fails if the launch is sure to run nothing that can be recorded.
func launchedLibraries(launcher program, arguments []string) ([]*mpilib.Library, error) {
	var libraries []*mpilib.Library
	for _, segment := range splitPrograms(arguments) {
		library := soleLibrary(segment)
		if library == nil && launcher.isMpirun() {
			if err := checkRankProgram(segment); err != nil {
				return nil, err
			}
		}
		if library != nil && !slices.ContainsFunc(libraries, func(l *mpilib.Library) bool { return l.Path == library.Path }) {
			libraries = append(libraries, library)
		}
	}
	if len(libraries) == 0 && launcher.isMpirun() {
		if library := mpilib.OfLauncher(launcher.path); library != nil {
			libraries = append(libraries, library)
		}
	}
	return libraries, nil
}

// splitPrograms splits a launcher's arguments at the colons that separate the programs of one job.
func splitPrograms(arguments []string) [][]string {
	colon := slices.Index(arguments, ":")
	if colon < 0 {
		return [][]string{arguments}
	}
	return append([][]string{arguments[:colon]}, splitPrograms(arguments[colon+1:])...)
}

// soleLibrary returns the library of the arguments that are MPI programs. Trying each argument needs no
// knowledge of the launcher's options, and sees through the likes of numactl and env. If they disagree, as
// when an option's value happens to name a program, it is left to the ranks to show which library they load.
func soleLibrary(arguments []string) (sole *mpilib.Library) {
	for _, argument := range arguments {
		candidate, err := findRankProgram(argument)
		if err != nil || candidate.kind != dynamic {
			continue
		}
		// The launcher may yet change the search path, so a library that is missing now is no fault.
		library, _ := mpilib.LoadedBy(candidate.path)
		if library != nil && sole != nil && library.Path != sole.Path {
			return nil
		}
		sole = cmp.Or(sole, library)
	}
	return sole
}

// findRankProgram is findProgram as launchers do it: they try the current directory too.
func findRankProgram(name string) (program, error) {
	found, err := findProgram(name)
	if _, absent := os.Stat(name); err != nil && absent == nil && !strings.Contains(name, "/") {
		return findProgram("./" + name)
	}
	return found, err
}

// checkRankProgram refuses a program that the launcher cannot run, or would run unrecorded.
func checkRankProgram(arguments []string) error {
	name, certain := rankProgramName(arguments)
	if !certain {
		return nil
	}
	rank, err := findRankProgram(name)
	if err != nil {
		return err
	}
	if rank.kind == simulated {
		return Errorf(StatusUsage, "%s runs on the simulated runtime, which takes no launcher; use: collect -np N -- %[1]s", name)
	}
	return rank.checkPreloadable()
}

// optionValues says how many values follow each common option of Open MPI's and MPICH's launchers.
// Options that change where a program is looked for, such as -wdir, -path and -host, are absent on purpose.
var optionValues = map[string]int{
	"n": 1, "np": 1, "c": 1, "N": 1, "ppn": 1, "npernode": 1, "x": 1, "timeout": 1,
	"map-by": 1, "bind-to": 1, "rank-by": 1,
	"mca": 2, "gmca": 2, "prtemca": 2, "pmixmca": 2, "env": 2, "genv": 2,
	"oversubscribe": 0, "allow-run-as-root": 0, "use-hwthread-cpus": 0, "report-bindings": 0,
	"tag-output": 0, "prepend-rank": 0, "l": 0, "q": 0, "quiet": 0, "genvall": 0, "": 0,
}

// rankProgramName returns the program among a launcher's arguments. After an option that it does not
// know it is not certain, and leaves the judgement to the launcher.
func rankProgramName(arguments []string) (name string, certain bool) {
	for i := 0; i < len(arguments); i++ {
		if !strings.HasPrefix(arguments[i], "-") {
			return arguments[i], true
		}
		option, _, joined := strings.Cut(strings.TrimLeft(arguments[i], "-"), "=")
		values, known := optionValues[option]
		if !known || i+1 == len(arguments) || strings.HasPrefix(arguments[i+1], "PATH") {
			break
		}
		if values == 2 && strings.Contains(arguments[i+1], "=") { // -env NAME=value
			values = 1
		}
		if !joined {
			i += values
		}
	}
	return "", false
}
