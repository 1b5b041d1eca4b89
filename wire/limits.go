package wire

// The limits that the whole cluster shares. Each is far above ordinary use and
// exists so that a mistake meets a refusal before it meets the master's memory.
const (
	MaxMasters       = 7
	MaxSlots         = 4096   // of one worker
	MaxActiveJobs    = 10_000 // waiting or running
	MaxPriority      = 10     // and its negative is the least
	MaxJobNameBytes  = 200
	MaxQueueBytes    = 64
	MaxMaps          = 1_000_000 // in one step
	MaxReducers      = 50_000    // in one step
	MaxTogether      = 2_000     // tasks that run together, whose addresses must fit in one environment variable
	MaxPartitions    = 100_000   // that one job writes; one entry of the log names all their files
	MaxFolderBytes   = 900       // in the path of one, within the output; S3 allows a key 1,024
	MaxCounters      = 1_000     // of a job's own
	MaxPrintedBytes  = 1 << 20   // by a job's driver
	MaxValueBytes    = 4 << 20   // in one logged value
	MaxAllValueBytes = 64 << 20  // in those of one job
	MaxRecordBytes   = 64 << 20  // less on a worker with little memory
	MaxMessageBytes  = 256 << 20 // holds the result of a step of MaxMaps parts
)

// ErrTooManyPartitions is the refusal of whichever node is the first to count past [MaxPartitions].
var ErrTooManyPartitions = Errorf(ErrInvalid, "a job writes at most %d partitions: partition by columns with fewer values", MaxPartitions)
