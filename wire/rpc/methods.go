package rpc

import "mrw/wire"

// The methods for commands. All are safe to repeat.
const (
	SubmitJob    Method[wire.Job, wire.None]                   = "submit"
	KillJob      Method[wire.JobID, wire.None]                 = "kill"
	GetStatus    Method[wire.StatusQuery, wire.JobStatus]      = "status"
	ListJobs     Method[wire.None, []wire.JobStatus]           = "jobs"
	ListAttempts Method[wire.AttemptsQuery, wire.AttemptsPage] = "attempts"
	ListWorkers  Method[wire.None, []wire.WorkerStatus]        = "workers"
	DrainWorker  Method[wire.DrainRequest, wire.DrainStatus]   = "drain"
	ForgetWorker Method[wire.WorkerID, wire.None]              = "forget"
)

// The methods for attempts. The master refuses any but a running attempt with
// [wire.ErrStale].
const (
	GetStep         Method[wire.StepQuery, wire.StepState]        = "step"
	PlanStep        Method[wire.PlanRequest, wire.None]           = "plan"
	PinInput        Method[wire.PinRequest, []wire.Listing]       = "pin"
	LogValue        Method[wire.ValueRequest, []byte]             = "value"
	Print           Method[wire.PrintRequest, wire.None]          = "print"
	GetPublication  Method[wire.AttemptID, *wire.Publication]     = "publication"
	Publish         Method[wire.PublishRequest, wire.None]        = "publish"
	AwaitMapOutputs Method[wire.MapOutputsQuery, wire.MapOutputs] = "map outputs"
	ReportUnfetched Method[wire.UnfetchedReport, wire.None]       = "unfetched"
	ReportLostParts Method[wire.LostPartsReport, wire.None]       = "lost parts"
	Rendezvous      Method[wire.Arrival, []string]                = "rendezvous"
)

// The methods about the masters themselves.
const (
	FindMasters   Method[wire.None, []wire.Address]        = "find masters"
	ListMasters   Method[wire.None, []wire.MasterStatus]   = "masters"
	AddMaster     Method[wire.AddMasterRequest, wire.None] = "add master"
	RemoveMaster  Method[wire.MasterID, wire.None]         = "remove master"
	ReleaseBlocks Method[wire.None, int]                   = "release blocks" // the foreign ones; it answers how many
)

// The methods that workers answer, on their control sessions. The master passes them on.
const (
	ReadAttemptFile Method[wire.AttemptFileQuery, []byte]    = "read attempt file"
	SetSlots        Method[wire.SlotsRequest, wire.None]     = "set slots"
	GetProcessStats Method[wire.WorkerID, wire.ProcessStats] = "process-stats" // the master's own, for no worker
	ProbePeers      Method[wire.ProbeQuery, []string]        = "probe peers"
	MeasureLink     Method[wire.LinkQuery, wire.LinkSpeed]   = "measure link"
)

// The methods of the cluster's store. Names are clean absolute paths.
const (
	StatFile       Method[wire.StatQuery, wire.FileInfo]     = "stat"
	ListFolder     Method[wire.ListQuery, wire.ListPage]     = "list"
	SeekFolder     Method[wire.SeekQuery, wire.SeekResult]   = "seek"
	LocateBlock    Method[wire.BlockID, wire.BlockLocation]  = "locate"
	SuspectBlock   Method[wire.BlockID, wire.None]           = "suspect"
	BeginUpload    Method[wire.UploadRequest, wire.FileID]   = "begin upload"
	RenewUpload    Method[wire.File, wire.None]              = "renew upload" // with the size of the blocks that are finished
	PlaceBlock     Method[wire.PlaceRequest, []wire.Replica] = "place"
	CommitUpload   Method[wire.CommitRequest, wire.None]     = "commit upload"
	AbortUpload    Method[wire.FileID, wire.None]            = "abort upload"
	ConcatFiles    Method[wire.ConcatRequest, wire.None]     = "concat"
	MakeFolders    Method[string, wire.None]                 = "mkdir"
	RenameFiles    Method[wire.RenameRequest, wire.None]     = "rename"
	RemoveFiles    Method[wire.RemoveRequest, wire.None]     = "remove"
	SetReplicas    Method[wire.ReplicasRequest, wire.None]   = "setrep"
	KeepStaging    Method[wire.JobID, wire.None]             = "keep staging"
	GetStoreHealth Method[wire.None, wire.StoreHealth]       = "store health"
	ListDisks      Method[wire.None, []wire.DiskStatus]      = "disks"
	ListTrash      Method[wire.TrashID, []wire.TrashEntry]   = "trash" // a page of the items after that one
	Undelete       Method[wire.UndeleteRequest, wire.None]   = "undelete"
	PurgeTrash     Method[wire.PurgeRequest, wire.None]      = "purge"
)

// The methods for those who wait until blocks are where they should be.
const (
	GetBalancing  Method[wire.BalancingQuery, wire.Balancing] = "balancing"
	AwaitsWorkers Method[wire.None, bool]                     = "awaits workers" // whether some may have yet to report to a new leader
)
