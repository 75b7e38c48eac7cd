package findings

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/binary/symbolize"
)

// An owner says whose code a function is.
type owner uint8

const (
	// system code is what a user can neither read nor change.
	system owner = iota
	// unnamed code is that of a stripped file. It counts only where no named function calls it.
	unnamed
	// installed code is that of a package. It may be the application itself, under a small main program.
	installed
	user
)

var (
	systemObject = regexp.MustCompile(`^(lib(c|m|mvec|dl|rt|pthread|stdc\+\+|c\+\+(abi)?|gcc_s|gfortran|quadmath|g?omp|iomp5|tbb|mpi(ch)?|open-pal|` +
		`z|bz2|lzma|zstd|lz4|(tc|je)malloc|(hdf5|p?netcdf|mkl|fftw3|(open|c|flexi)?blas|blis|(sca)?lapack|scipy_openblas|xsmm|python)\w*)[.-]|python[\d.]*$|ld-|linux-vdso|\[)`)
	systemFunction = regexp.MustCompile(`^(<|_start$|(std|__gnu_cxx|__cxxabiv1|boost|Eigen|Kokkos|tbb)::|[sdcz](gem[mv]|axpy|dot|trs[mv])_?$|` +
		`(runtime|syscall|time|math|os|sync|fmt|strconv|sort|bufio|compress)[./]|internal/|github\.com/waitall/waitall/(mpi\.|internal/))`)
	systemSource    = regexp.MustCompile(`^/usr/(include|lib/gcc)/`)
	installedObject = regexp.MustCompile(`^/(usr|lib(64)?|opt)/|conda|/spack/`)
)

const unnamedPrefix = "<static>@"

// An activity is what system code is doing for the program.
type activity uint8

const (
	unknown activity = iota
	locking
	sleeping
	// The rest are input and output.
	formatting
	compressing
	reading
	writing
)

// signs tell an activity by a function of the system, or by a whole library.
var signs = []struct {
	activity
	function, object *regexp.Regexp
}{
	{locking, regexp.MustCompile(`^_*(pthread_(mutex_(timed)?lock|rwlock_(rd|wr)lock|spin_lock)|lll_lock_wait|mtx_lock|flock|lockf)`), nil},
	{sleeping, regexp.MustCompile(`^_*(u?sleep|(clock_)?nanosleep|thrd_sleep|gfortran_sleep)`), nil},
	{reading, regexp.MustCompile(`^_*((libc_)?p?readv?(64)?$|fread|fgets|getline|getdelim|IO_(fread|fgets|file_read)|(isoc\d+_)?v?[fs]?scanf|` +
		`gfortran_(st_read|transfer_[a-z]+$)|H5[AD]read|nc\w*_get_var)|^std::(basic_)?istream|^std::num_get|^MPI_File_i?read|` +
		`^(gz(f?read|get)|inflate|uncompress|BZ2_bz(Read|read|Decompress)|(ZSTD|LZ4F?)_decompress)`), nil},
	{compressing, regexp.MustCompile(`^compress/`), regexp.MustCompile(`^lib(z|bz2|lzma|zstd|lz4)[.-]`)},
	{writing, regexp.MustCompile(`^_*((libc_)?(p?writev?|f?open|open(at)?|f?close|creat)(64)?$|fwrite|fput[sc]|puts|fflush|f(data)?sync|mkdir$|rename$|unlink$|` +
		`IO_(fwrite|fputs|puts|fflush|file_write)|gfortran_(st_(open|close|flush)|flush))|^std::(basic_filebuf|__basic_file)|^MPI_File_|^os\.\(\*File\)`),
		regexp.MustCompile(`^lib(hdf5|p?netcdf)`)},
	{formatting, regexp.MustCompile(`^_*(v?[fd]?printf|v?sn?printf|gfortran_(st_write|transfer_\w+_write))|^std::((basic_)?ostream|__ostream_insert|num_put)|^(fmt|strconv)\.`), nil},
}

// A function is one name, as the run's view spells it.
type function struct {
	name string
	owner
	// depth is the least at which it is called.
	depth int
	// seen is the last walk that met it.
	seen int
}

// A link is one frame of a path through the functions that are not the system's.
type link struct {
	*function
	frame  *experiment.Frame
	caller *link
	depth  int
}

// code is a run's stacks as its user knows them. Its slices are by stack.
type code struct {
	view run.FrameView
	// paths has the innermost link, and entries the frame of system code or MPI that it calls.
	paths      []*link
	entries    []*experiment.Frame
	activities []activity
	// inRegion is set within an OpenMP region.
	inRegion []bool
	walks    int
}

type knownFrame struct {
	*function
	activity
}

func newCode(r *run.Run) *code {
	n := r.StackCount()
	c := &code{view: r.View, paths: make([]*link, n), entries: make([]*experiment.Frame, n), activities: make([]activity, n), inRegion: make([]bool, n)}
	leafOf, functions, known := r.LeafViewer(), map[[2]string]knownFrame{}, map[string]*function{}
	know := func(f *experiment.Frame) knownFrame {
		k, found := functions[[2]string{f.Function, f.Object}]
		if !found {
			k = recognise(f)
			k.function = cmp.Or(known[f.Function], k.function)
			functions[[2]string{f.Function, f.Object}], known[f.Function] = k, k.function
		}
		return k
	}
	for stack := experiment.StackID(1); int(stack) < n; stack++ {
		parent := r.Parent(stack)
		last, entry, doing := c.paths[parent], c.entries[parent], c.activities[parent]
		shown, recorded := leafOf(stack), r.Leaf(stack)
		for i := range slices.Backward(recorded) {
			// Reading passes through the same libraries as writing.
			if inner := know(&recorded[i]).activity; doing != reading || inner < formatting {
				doing = cmp.Or(inner, doing)
			}
		}
		for i := range slices.Backward(shown) {
			if f := know(&shown[i]).function; f.owner > unnamed || f.owner == unnamed && (last == nil || last.owner == unnamed) {
				last, entry = last.extend(f, &shown[i]), nil
			} else if entry == nil && last != nil || shown[i].MPI {
				entry = &shown[i]
			}
		}
		c.paths[stack], c.entries[stack], c.activities[stack] = last, entry, doing
		c.inRegion[stack] = c.inRegion[parent] || r.Enclosing(stack) != parent
	}
	return c
}

// extend keeps only the innermost frame of a recursion, and of all that lie very deep.
func (l *link) extend(f *function, frame *experiment.Frame) *link {
	const deepest = 100
	next := &link{function: f, frame: frame, depth: 1}
	if l != nil && (l.function == f || l.depth >= deepest) {
		next.caller, next.depth = l.caller, l.depth
	} else if l != nil {
		next.caller, next.depth = l, l.depth+1
	}
	f.depth = min(cmp.Or(f.depth, next.depth), next.depth)
	return next
}

func recognise(f *experiment.Frame) knownFrame {
	// A template's return type and arguments say nothing of whose it is.
	name, object := symbolize.ShortName(f.PlainName()), filepath.Base(f.Object)
	k := knownFrame{function: &function{name: f.Function, owner: user}}
	switch {
	case f.Python && !experiment.IsPythonLibrary(f.Object):
	case strings.HasPrefix(f.Function, unnamedPrefix) && !f.MPI && !systemObject.MatchString(object) && !experiment.IsPythonLibrary(f.Object):
		k.owner = unnamed
	case f.MPI, experiment.IsPythonLibrary(f.Object), systemObject.MatchString(object), systemFunction.MatchString(name), systemSource.MatchString(f.File):
		k.owner = system
	case installedObject.MatchString(f.Object) && strings.Contains(object, ".so"):
		k.owner = installed
	}
	for _, sign := range signs {
		if k.owner == system && !f.Python && (sign.function.MatchString(name) || sign.object != nil && sign.object.MatchString(object)) {
			k.activity = sign.activity
			break
		}
	}
	return k
}

// walk visits each function of a stack once, from the innermost.
func (c *code) walk(stack experiment.StackID) func(func(*link) bool) {
	return func(yield func(*link) bool) {
		c.walks++
		for l := c.paths[stack]; l != nil; l = l.caller {
			if l.seen != c.walks {
				if l.seen = c.walks; !yield(l) {
					return
				}
			}
		}
	}
}

func (c *code) inclusive(stacks byStack) map[*function]float64 {
	sums := map[*function]float64{}
	for stack, length := range stacks {
		for l := range c.walk(stack) {
			sums[l.function] += float64(length)
		}
	}
	return sums
}

// stacksWhere returns a choice of stacks.
func (c *code) stacksWhere(chosen func(experiment.StackID) bool) []bool {
	stacks := make([]bool, len(c.paths))
	for stack := range stacks {
		stacks[stack] = chosen(experiment.StackID(stack))
	}
	return stacks
}

func (c *code) isMPI(stack experiment.StackID) bool {
	return c.entries[stack] != nil && c.entries[stack].MPI
}
