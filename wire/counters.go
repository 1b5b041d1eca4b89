package wire

// Counters are totals by name. A job's own are named "group.name".
type Counters map[string]int64

// The engine's counters.
const (
	MapInputRecords     = "map_input_records"
	MapInputBytes       = "map_input_bytes"
	MapOutputRecords    = "map_output_records"
	ReduceInputGroups   = "reduce_input_groups"
	ReduceOutputRecords = "reduce_output_records"
	OutputBytes         = "output_bytes"
	ShuffleBytes        = "shuffle_bytes"
	ShuffleNetworkBytes = "shuffle_network_bytes"
	SpilledRecords      = "spilled_records"
	NodeLocalMaps       = "node_local_maps"
	RackLocalMaps       = "rack_local_maps"
	RemoteMaps          = "remote_maps"
	SkippedRecords      = "skipped_records"
	BackupAttempts      = "backup_attempts"
	FailedAttempts      = "failed_attempts"
	LostAttempts        = "lost_attempts"
	PreemptedAttempts   = "preempted_attempts"
	RerunMaps           = "rerun_maps"
	Rollbacks           = "rollbacks"
)

// EngineCounters returns the counters that every job has, at zero.
func EngineCounters() Counters {
	return Counters{
		MapInputRecords: 0, MapInputBytes: 0, MapOutputRecords: 0, ReduceInputGroups: 0, ReduceOutputRecords: 0,
		OutputBytes: 0, ShuffleBytes: 0, ShuffleNetworkBytes: 0, SpilledRecords: 0, SkippedRecords: 0,
		NodeLocalMaps: 0, RackLocalMaps: 0, RemoteMaps: 0,
		BackupAttempts: 0, FailedAttempts: 0, LostAttempts: 0, PreemptedAttempts: 0, RerunMaps: 0, Rollbacks: 0,
	}
}

// Add adds other's totals to c.
func (c Counters) Add(other Counters) {
	for name, n := range other {
		c[name] += n
	}
}
