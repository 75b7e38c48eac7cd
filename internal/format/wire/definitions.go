package wire

// maxListLength is a whole number of runs, and keeps a Comm record within MaxRecordSize.
const maxListLength = 3 * 1024

// Process describes the process. Those with the same clock share a monotonic clock.
func (l *Log) Process(pid, parent int, host, clock, program string) {
	l.define(fields{}.numbers(uint64(pid), uint64(parent)).strings(host, clock, program).record(KindProcess))
}

// Clock ties a reading in ticks to the monotonic clock and the time of day, in nanoseconds.
func (l *Log) Clock(ticks, monotonic, timeOfDay uint64) {
	l.define(fields{}.numbers(ticks, monotonic, timeOfDay).record(KindClock))
}

// Offset relates the monotonic clock to a reference clock, by one exchange with its owner.
func (l *Log) Offset(monotonic, reference, roundTrip uint64, clock string) {
	l.define(fields{}.numbers(monotonic, reference, roundTrip).strings(clock).record(KindOffset))
}

// Rank places the process in a job. A simulated job has rank 0.
func (l *Log) Rank(rank, size int, job, library string) {
	l.define(fields{}.numbers(uint64(rank), uint64(size)).strings(job, library).record(KindRank))
}

// Thread gives a thread's identifier in the operating system.
func (l *Log) Thread(thread uint32, tid int) {
	l.define(fields{}.numbers(uint64(thread), uint64(tid)).record(KindThread))
}

// Object defines a loaded file and returns its identifier. modTime is in Unix nanoseconds.
func (l *Log) Object(size, modTime int64, path string, buildID []byte) uint32 {
	return l.defineNext(KindObject, &l.objects, fields{}.numbers(uint64(size), uint64(modTime)).strings(path, string(buildID)))
}

// Frame defines a node of the tree of stacks and returns its identifier. Parent 0 is the root.
func (l *Log) Frame(parent, object uint32, address uint64) uint32 {
	return l.defineNext(KindFrame, &l.frames, fields{}.numbers(uint64(parent), uint64(object), address))
}

// Site defines an MPI function called from a frame, and returns its identifier.
func (l *Log) Site(frame uint32, function string) uint32 {
	return l.defineNext(KindSite, &l.sites, fields{}.numbers(uint64(frame)).strings(function))
}

// Comm defines a communicator by the world ranks of its groups, and returns its identifier.
// Only an intercommunicator has a remote group.
func (l *Log) Comm(key uint64, local, remote []int32) uint32 {
	return l.CreatedComm(key, local, remote, 0)
}

// CreatedComm is Comm for one that the call at a site created.
func (l *Log) CreatedComm(key uint64, local, remote []int32, site uint32) uint32 {
	var id uint32
	lists := [2][]uint64{runs(local), runs(remote)}
	for id == 0 || len(lists[0])+len(lists[1]) > 0 {
		body := fields{}.numbers(key)
		for i, list := range lists {
			n := min(len(list), maxListLength)
			body, lists[i] = body.list(list[:n]), list[n:]
		}
		if site != 0 {
			body = body.numbers(0, uint64(site))
		}
		if id == 0 {
			id = l.defineNext(KindComm, &l.comms, body)
		} else {
			l.define(append(fields{}.numbers(uint64(id)), body...).record(KindComm))
		}
	}
	return id
}

// Name names a communicator. The last one counts.
func (l *Log) Name(comm uint32, name string) {
	l.define(fields{}.numbers(uint64(comm)).strings(name).record(KindName))
}

// Neighbours lists the ranks of a communicator from which the process receives in a neighbourhood collective.
func (l *Log) Neighbours(comm uint32, sources []uint64) {
	l.define(fields{}.numbers(uint64(comm)).list(sources).record(KindNeighbours))
}

// Symbol says what is at an address of an object, innermost inlined function first.
func (l *Log) Symbol(object uint32, address, entry, size uint64, levels []Level) {
	l.define(SymbolRecord(object, address, entry, size, levels))
}

// Variable defines a performance variable and returns its identifier. index is the library's own.
func (l *Log) Variable(index int, name, class, description string) uint32 {
	return l.defineNext(KindVariable, &l.variables, fields{}.numbers(uint64(index)).strings(name, class, description))
}

// Inside says how well the process sees the messages inside collectives. The last one counts.
func (l *Log) Inside(view View, reason string) {
	l.define(fields{}.numbers(uint64(view)).strings(reason).record(KindInside))
}

// Watched says that samples tell the time that their threads had no core.
func (l *Log) Watched() { l.define(fields{}.record(KindWatched)) }

// OpenMP says that the process has opened a parallel region.
func (l *Log) OpenMP(runtime string) { l.define(fields{}.strings(runtime).record(KindOpenMP)) }

// Note leaves a warning for the reader of reports.
func (l *Log) Note(text string) { l.define(Note{Text: text}.Record()) }

// Mark records a turn in the process's life.
func (l *Log) Mark(what Mark, time uint64) {
	l.define(fields{}.numbers(uint64(what), time).record(KindMark))
}

// Copy writes a definition as another log had it.
func (l *Log) Copy(kind Kind, body []byte) { l.define(fields(body).record(kind)) }

// Exit records that the process ended in order, and how many chunks a reader must find.
func (l *Log) Exit(time uint64) { l.define(fields{}.numbers(time, l.chunks.Load()).record(KindExit)) }

func (l *Log) define(record []byte) {
	l.defining.Lock()
	defer l.defining.Unlock()
	l.putDefinition(record)
}

func (l *Log) defineNext(kind Kind, last *uint32, body fields) uint32 {
	l.defining.Lock()
	defer l.defining.Unlock()
	*last++
	l.putDefinition(append(fields{}.numbers(uint64(*last)), body...).record(kind))
	return *last
}

func (l *Log) putDefinition(record []byte) {
	s := l.definitions
	if !s.room(len(record)) {
		return
	}
	s.written += copy(s.chunk.records[s.written:], record)
	s.publish()
	if s.chunk.window == nil {
		// Calls that reach the file before a crash are of no use without their definitions.
		l.mu.Lock()
		defer l.mu.Unlock()
		l.flush(s.chunk, 0)
	}
}
