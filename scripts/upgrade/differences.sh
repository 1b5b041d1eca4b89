# shellcheck shell=bash
# shellcheck disable=SC2016 # the backticks are Markdown's
# Where the results of the old manual's commands may differ, and what of it is not run. `compare` explains the functions.

not_run 'useradd|systemctl|/etc/mrw' "They change the machine."
not_run '^scripts/test|go install|^go mod|go build' "They build or test mrw, or \`build\` runs them."
not_run '^python3 job.py|^--cmdenv$' "They need mrjob. The tests make the calls that it makes."
not_run '^--ignore-missing$' "It is an option of shasum."
not_run '^Step$' "The page on the architecture means the scheduler's."

allow '^mrw workers$' 'NAME  RACK|w[123]  r[12]  alive' '`workers` and `fs df` keep listing'
allow '^mrw fs df' 'WORKER  RACK' '`workers` and `fs df` keep listing'
allow '^mrw status \$job$' 'submitted by|  (cpu_|launched_|peak_|map_output_bytes|reduce_input_records|(map|reduce)_slot_)' '`mrw status` and `mapred job -status` show'
allow '^mapred job -status' $'\t\t(Combine (in|out)put|Reduce input) records' '`mrw status` and `mapred job -status` show'
