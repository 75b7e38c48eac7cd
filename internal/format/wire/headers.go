package wire

// Sizes and marks of the layout.
const (
	LogMagic        = "WAITALL\n"
	ChunkMagic      = 'C' | 'H'<<8 | 'N'<<16 | 'K'<<24
	LogHeaderSize   = 512
	ChunkHeaderSize = 256
	ChunkAlignment  = 512
	MaxChunkSize    = 1 << 20
	MaxRecordSize   = 64 << 10
	PollRuns        = 4
)

// LogHeader starts a log. Like ChunkHeader, it has the layout of the file.
type LogHeader struct {
	Magic     [8]byte
	Version   uint32
	Stop      Stop
	StopTime  uint64
	StopErrno uint32
}

// PollRun is a run of unsuccessful polls that is not yet a record.
type PollRun struct {
	Site, Count, First, Last, Busy uint64
}

// ChunkHeader starts a chunk.
type ChunkHeader struct {
	Magic, Size, Used        uint32
	Lane                     Lane
	Rank                     int32
	Thread, Sequence, CallAt uint32
	Time, Request, CallStart uint64
	CallSite, CallComm       uint32
	CallPeer, CallTag        int32
	PollsAt, PollsCount      uint32
	Polls                    [PollRuns]PollRun
}
