// Command mrw is a MapReduce cluster in one binary.
package main

import "mrw/cmd"

func main() { cmd.Main() }
