package hadoop

import (
	"slices"
	"strings"
)

// advice says what to do in place of what mrw refuses. Each key lists Hadoop's commands or options, with spaces between.
type advice map[string]string

// on returns the advice for a command or an option, to be appended to its error, or else "".
func (a advice) on(word string) string {
	for words, way := range a {
		if slices.Contains(strings.Fields(words), word) {
			return ": " + way
		}
	}
	return ""
}

const (
	noOwners   = "the store has no owners, modes or attributes, and everyone who has the token may do everything"
	noSnapshot = "the store has no snapshots; `mrw fs undelete` brings back what was removed, and `mrw master backup` saves the namespace"
	writeOnce  = "a file is written once; put another file in its folder, or replace it with -put -f"
	noQuotas   = "there are no quotas; `mrw join --disk` limits the space that a worker gives"
)

var commandAdvice = advice{
	"namenode resourcemanager jobtracker":            "start a master with `mrw master`, which needs no formatting",
	"datanode nodemanager tasktracker":               "start a worker with `mrw join`",
	"secondarynamenode journalnode zkfc":             "further masters join with `mrw master --join`",
	"haadmin rmadmin":                                "`mrw masters` lists the masters, and `mrw drain` takes a worker out",
	"historyserver timelineserver proxyserver":       "the master keeps ended jobs, and `mrw web` shows them",
	"top cluster":                                    "see `mrw jobs`, `mrw workers` and `mrw web`",
	"queue":                                          "a queue exists once a job names it; see `mrw jobs`",
	"container applicationattempt":                   "`mrw status ID --attempts` lists a job's attempts",
	"mover diskbalancer":                             "the master balances by itself; see `mrw fs df`",
	"snapshotDiff lsSnapshottableDir oiv oev":        noSnapshot,
	"getconf conftest envvars":                       "mrw has no configuration files; see `mrw masters` and `mrw workers`",
	"pipes":                                          "`mapred streaming` runs programs in any language",
	"classpath checknative com.sun.tools.javac.Main": "mrw runs no Java; use `mapred streaming`, or write the job in Go",
	"archive": "small files share a map, so they need no archive",
}

var fsAdvice = advice{
	"-chmod -chown -chgrp -getfacl -setfacl -getfattr -setfattr": noOwners,
	"-createSnapshot -deleteSnapshot -renameSnapshot":            noSnapshot,
	"-appendToFile -truncate -concat":                            writeOnce,
	"-checksum":                                                  "every read is checked already; to compare files, use -cat FILE | sha256sum",
	"-find":                                                      "use -ls -R, or a pattern as in `mrw fs ls '/**/NAME'`",
	"-lsr":                                                       "use -ls -R",
	"-dus":                                                       "use -du -s",
	"-rmr -rmdir":                                                "use -rm -r, which also removes what a folder holds",
	"-touch":                                                     "-touchz makes an empty file, and a file's time cannot be changed",
	"-moveFromLocal":                                             "use -put, and then rm",
	"-moveToLocal":                                               "use -get, and then -rm",
}

// fsOptionAdvice is by the command and the option together.
var fsOptionAdvice = advice{
	"ls-t ls-S ls-r ls-u":   "pipe the list to sort, or use `mrw fs ls --json`",
	"count-q count-u":       noQuotas,
	"tail-f":                "a file is written once, and never grows; `mrw logs --follow` follows a job's logs",
	"test-r test-w":         noOwners,
	"put-l copyFromLocal-l": "use -D dfs.replication=1",
	"put-t copyFromLocal-t get-t copyToLocal-t cp-t":                                           "several files are copied at once already, and `hadoop distcp` copies on the slots",
	"get-crc get-ignoreCrc copyToLocal-crc copyToLocal-ignoreCrc cat-ignoreCrc text-ignoreCrc": "every read is checked, and goes on from another replica",
	"rm-safely": "what is removed from the store goes to the trash; see `mrw fs undelete`",
}

var fsckAdvice = advice{
	"-delete -move":     "-list-corruptfileblocks names the files, `mrw fs fsck` the workers to switch on, and `mrw fs rm` removes a file",
	"-openforwrite":     "a file appears only when it is whole",
	"-includeSnapshots": noSnapshot,
	"-blockId":          "`mrw fs fsck --json` has every block's ID",
}

var dfsadminAdvice = advice{
	"-refreshNodes": "`mrw drain WORKER` takes a worker out, and `mrw join` adds one",
	"-saveNamespace -fetchImage -metasave -rollEdits":   "`mrw master backup FILE` saves the namespace",
	"-setQuota -clrQuota -setSpaceQuota -clrSpaceQuota": noQuotas,
	"-allowSnapshot -disallowSnapshot":                  noSnapshot,
	"-setBalancerBandwidth":                             "balancing gives each worker at most 16 MiB/s, and `mrw master --no-balancing` turns it off",
	"-shutdownDatanode":                                 "`mrw drain WORKER` takes a worker out",
}

var distcpAdvice = advice{
	"-delete":                   "remove what the sources no longer have with -rm, or remove the target first",
	"-atomic -tmp":              "copy to a new folder, and then rename that with -mv",
	"-append":                   writeOnce + "; -update replaces the files that differ",
	"-diff -rdiff":              "the store has no snapshots; -update replaces the files that differ",
	"-f -filters":               "give the sources, or patterns, as arguments",
	"-i":                        "after a failure run the command again with -update, which skips what has been copied",
	"-log -v":                   "`yarn logs` shows the attempts, and the counters say how much was copied",
	"-bandwidth":                "a smaller -m copies fewer files at once",
	"-strategy -blocksperchunk": "whole files are divided among the maps by their sizes; -m says how many maps",
}

var yarnAdvice = advice{
	"-movetoqueue -changeQueue -updatePriority": "a job keeps the --queue and the --priority that it was submitted with",
	"-updateLifetime": "a job takes --timeout when it is submitted",
	"-out":            "redirect the output to a file",
	"-am":             "`mrw logs ID driver` shows the driver's log",
	"-size -nodeAddress -show_application_log_info -show_container_log_info": "see `mrw logs ID TASK` and `mrw status ID --attempts`",
	"-showDetails": "see `mrw workers`",
}

var jobAdvice = advice{
	"-logs":                              "use `yarn logs -applicationId`, or `mrw logs`",
	"-history -events -list-attempt-ids": "use `mrw status ID --attempts`",
	"-counter":                           "-status shows all the counters",
	"-list-active-trackers -list-blacklisted-trackers": "use `yarn node -list`, or `mrw workers`",
	"-set-priority": "a job keeps the --priority that it was submitted with",
}
