package hadoop

import (
	"fmt"
	"os"
	"time"

	"mrw/wire"
)

var balancerSyntax = syntax{
	valued: "-threshold", usage: "hdfs balancer [-threshold PERCENT]",
	advice: advice{"-policy -include -exclude -source -blockpools -idleiterations -asService -runDuringUpgrade": "the master balances all workers by itself, and `mrw drain` empties one"},
}

// balancer only waits, since the master balances by itself.
func (s *shell) balancer(args []string) error {
	given, operands, err := balancerSyntax.parse(args)
	if err != nil {
		return err
	} else if len(operands) > 0 {
		return balancerSyntax.refuse("balancer takes no " + operands[0])
	}
	if given["-threshold"] != "" {
		fmt.Fprintln(os.Stderr, "-threshold is ignored: the master balances when two workers differ by a sixteenth of a share.")
	}
	var shown string
	var shownAt time.Time
	start := time.Now()
	result, err := s.files.AwaitBalance(s.ctx, func(status wire.Balancing) {
		line := "Bytes Left To Move: " + withUnit(status.Bytes)
		if status.WaitsFor != "" {
			line = "Waiting for " + status.WaitsFor
		} else if status.Bytes == 0 {
			return
		}
		if line != shown && time.Since(shownAt) >= time.Second {
			shown, shownAt = line, time.Now()
			fmt.Printf("%s  %s\n", shownAt.Format(time.DateTime), line)
		}
	})
	if err != nil {
		return exit{misused, err}
	}
	if result == wire.NothingCanMove {
		fmt.Println("The cluster is balanced as far as it can be: no move of a block would make the workers more even. Exiting...")
	} else {
		fmt.Println("The cluster is balanced. Exiting...")
	}
	fmt.Printf("Balancing took %.3f seconds\n", time.Since(start).Seconds())
	return nil
}
