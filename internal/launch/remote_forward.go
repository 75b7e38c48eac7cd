package launch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/buildcache"
)

// forwarding makes launchers hand variables to ranks on other hosts. It prefers settings in the
// environment, which also reach a launcher that a script calls. MPICH's hands over all unasked.
type forwarding struct {
	variables []string // to hand over
	names     []string // of those
	command   []string
	settings  []string
}

func newForwarding(command, variables []string) *forwarding {
	f := &forwarding{variables: variables, command: slices.Clone(command)}
	for _, variable := range variables {
		name, _, _ := strings.Cut(variable, "=")
		f.names = append(f.names, name)
	}
	return f
}

func (f *forwarding) set(name, value string) { f.settings = append(f.settings, name+"="+value) }

// throughSlurm widens an export list that would leave our variables out. By default srun exports all.
func (f *forwarding) throughSlurm() {
	for _, name := range []string{"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"} {
		if list := os.Getenv(name); list != "" {
			f.set(name, f.slurmExports(list))
		}
	}
	if filepath.Base(f.command[0]) != "srun" {
		return
	}
	for i, word := range f.command {
		if list, joined := strings.CutPrefix(word, "--export="); joined {
			f.command[i] = "--export=" + f.slurmExports(list)
			return
		} else if word == "--export" && i+1 < len(f.command) {
			f.command[i+1] = f.slurmExports(f.command[i+1])
			return
		} else if _, err := findRankProgram(word); i > 0 && err == nil {
			return // the rest is the program's
		}
	}
}

func (f *forwarding) slurmExports(list string) string {
	ours := strings.Join(f.names, ",")
	switch {
	case slices.Contains(strings.Split(strings.ToUpper(list), ","), "ALL"):
		return list
	case strings.EqualFold(list, "NONE"):
		return ours
	}
	return list + "," + ours
}

func (f *forwarding) throughOpenMPI5() {
	const harvested = "PMIX_MCA_pmdl_ompi_include_envars"
	f.set(harvested, cmp.Or(os.Getenv(harvested), "OMPI_*")+","+strings.Join(f.names, ","))
}

const envList = "mca_base_env_list"

var usesEnvList = regexp.MustCompile(`(?m)^[^#\n]*` + envList + `\b`)

// throughOpenMPI4 adds to the user's mca_base_env_list if there is one, and otherwise gives -x
// options in a tune file. Open MPI 4 refuses to run with both.
func (f *forwarding) throughOpenMPI4() error {
	delimiter := cmp.Or(os.Getenv("OMPI_MCA_"+envList+"_delimiter"), ";")
	names := f.namesForOpenMPI4()
	ours := delimiter + strings.Join(names, delimiter)
	if at := slices.Index(f.command, envList); at > 0 && at+1 < len(f.command) {
		f.command[at+1] += ours
		return nil
	}
	if list := os.Getenv("OMPI_MCA_" + envList); list != "" {
		f.set("OMPI_MCA_"+envList, list+ours)
		return nil
	}
	for _, place := range slices.Concat(f.command, f.parameterFiles()) {
		if text := fileStart(place); usesEnvList.MatchString(place) || !strings.Contains(text, "\x00") && usesEnvList.MatchString(text) {
			return fmt.Errorf("%s sets %s; make sure that the list has %s", ShellWords(place), envList, ours[len(delimiter):])
		}
	}
	path, err := writeTuneFile("-x " + strings.Join(names, "\n-x ") + "\n")
	if err == nil {
		const tuneFiles = "OMPI_MCA_mca_base_envar_file_prefix"
		f.set(tuneFiles, strings.TrimPrefix(os.Getenv(tuneFiles)+","+path, ","))
	}
	return err
}

// namesForOpenMPI4 allows for Open MPI 4 taking a value with "=" in it for a whole assignment,
// by giving it that assignment under another name.
func (f *forwarding) namesForOpenMPI4() []string {
	names := slices.Clone(f.names)
	for i, variable := range f.variables {
		if strings.Count(variable, "=") > 1 {
			names[i] = "WAITALL_SET_" + strings.TrimPrefix(names[i], "WAITALL_")
			f.set(names[i], variable)
		}
	}
	return names
}

// parameterFiles returns the files besides the arguments in which Open MPI's parameters may be set.
func (f *forwarding) parameterFiles() []string {
	files := []string{os.ExpandEnv("$HOME/.openmpi/mca-params.conf"), "/etc/openmpi/openmpi-mca-params.conf"}
	for _, name := range []string{f.command[0], "mpirun"} {
		if found, err := findProgram(name); err == nil {
			files = append(files, found.path, filepath.Join(found.path, "../../etc/openmpi-mca-params.conf"))
		}
	}
	return files
}

// writeTuneFile keeps the text in the cache, which every host sees.
func writeTuneFile(text string) (string, error) {
	cache, err := buildcache.Open()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache.Directory, fmt.Sprintf("exports-%.8x.conf", sha256.Sum256([]byte(text))))
	if fileStart(path) == text {
		return path, nil
	}
	// Runs that race write the same bytes, so without truncation none sees a part.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	return path, cmp.Or(err, file.Close())
}
