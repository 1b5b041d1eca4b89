// Command mrw is a MapReduce cluster in one binary.
package main

import (
	"mrw"
	"mrw/cmd"
)

func main() { cmd.MainWithSource(mrw.Source) }
